// The part of every program that is no kernel: it goes from command to command, and drives the MFC.
#pragma once

#include "cell_spu_backend/emit/blocks.h"
#include "cell_spu_backend/host/plan.h"

namespace tilewright::spu {

inline constexpr const char *boot_label = "first_commands";
inline constexpr std::array<const char *, TW_SPU_ROUTINES> routine_labels{
    "transfer", "wait", "await_filled", "await_free", "move", "pick", "finish"};

/// The entry, the dispatcher and each tw_spu_routine. The program's argument is the address of its first
/// commands.
std::vector<Line> dispatcher(int stack_pointer, ConstantPool &pool);

} // namespace tilewright::spu
