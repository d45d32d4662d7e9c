// The SPU back end's choices, as data. Every setting gives the same pixels at every size.
#pragma once

#include "cell_spu_backend/skeleton.h"

namespace tilewright::spu {

struct Knobs {
    Skeleton skeleton;
};

} // namespace tilewright::spu
