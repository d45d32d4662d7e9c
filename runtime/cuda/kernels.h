// The host's side of kernels.cu.
#pragma once

#include "runtime/cuda/queue.h"

namespace tilewright::runtime::cuda {

/// As Layout::copy_to, within the device.
tw_status copy_samples(Call &call, const Layout &from, const Layout &to);

} // namespace tilewright::runtime::cuda
