// A subject under one of Halide's autoschedulers. Halide gets planar images, which suit it best.
#pragma once

#include "compiler/loader.h"
#include "tools/autotune/subject.h"

#include <list>

namespace tilewright::bench {

/// An object that holds Halide's runtime too. Call it in a child process, as tune::autoschedule says.
std::string compile_peer(const tune::Subject &subject, const std::string &autoscheduler, bool greedy);

class Peer {
public:
    Peer(const tune::Subject &subject, const std::string &object);

    /// The seconds of one call.
    double time();

    /// The mean difference of its result from `ours`, as a share of their mean size.
    double difference_from(const std::string &ours);

private:
    const tune::Job &job_;
    LoadedObject object_;
    std::list<Halide::Buffer<>> images_; ///< The inputs, then the output.
    std::list<std::uint64_t> scalars_;
    std::vector<void *> arguments_;
};

} // namespace tilewright::bench
