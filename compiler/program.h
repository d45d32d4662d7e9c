// From algorithms to object code: the one path that libraries and `run` share.
#pragma once

#include "compiler/back_ends.h"
#include "compiler/executable.h"

namespace tilewright {

struct Program {
    std::string name;
    /// The pipeline for each set of image formats and parameters, the most general last. All have the same
    /// arguments.
    std::vector<Algorithm> variants;
    std::vector<tw_target> targets;
    Schedule schedule;
    VariantSchedules own_schedules;
};

/// ELF objects. With one target there is just one. `spu_programs` gets those that they embed.
std::vector<std::string> compile_objects(const Program &program,
                                         std::vector<spu::Program> *spu_programs = nullptr);

} // namespace tilewright
