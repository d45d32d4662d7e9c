// What is timed on the GPU: a call of ours beside the NPP call that it replaces.
#pragma once

#include "runtime/abi.h"

#include <functional>
#include <nppdefs.h>
#include <string>

namespace tilewright::bench {

/// What NPP's calls need beside their images. All memory is on the device.
struct Peer {
    NppStreamContext stream;
    Npp8u *scratch;
    std::size_t scratch_bytes;
    const Npp8u *ones; ///< A mask for morphology.
};

struct GpuWork {
    std::string op; ///< The rows of one operator are averaged first.
    std::string name;
    int channels = 1;
    std::function<tw_status(const tw_view &input, tw_view &output, tw_context *)> shape, ours;
    std::function<NppStatus(const tw_view &input, const tw_view &output, const Peer &)> theirs;
};

/// `upload` gives a copy of some bytes on the device, and `photograph` is gray and there already.
std::vector<GpuWork> gpu_works(const std::function<void *(const void *, std::size_t)> &upload,
                               const tw_view &photograph);

} // namespace tilewright::bench
