#pragma once

#include <stdexcept>

namespace tilewright {

/// The job failed. The message is for the user.
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// What was asked for is wrong in itself: the pipeline, an option or a parameter.
struct UsageError : Error {
    using Error::Error;
};

} // namespace tilewright
