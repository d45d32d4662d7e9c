// A stage's definitions as the selector takes them.
#pragma once

#include "cell_spu_backend/emit/select.h"
#include "cell_spu_backend/emit/uniforms.h"

namespace tilewright::spu {

/// A uniform is a variable with this before its number.
inline constexpr std::string_view uniform_prefix = "spu.uniform.";

struct Update {
    Definition definition;
    ir::Exprs packed; ///< If it packs bits, the condition of each value.
    bool is_gated = false;
};

struct Preparation {
    std::vector<std::vector<Update>> channels; ///< For each that is interleaved.
    Knowledge knowledge;
};

/// Drops hints, folds coordinates, and moves what the host can compute into `uniforms`.
Preparation prepare(const Stage &stage, const Definitions &definitions, Uniforms &uniforms);

} // namespace tilewright::spu
