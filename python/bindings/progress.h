#pragma once

#include "apps/common/calls.h"
#include "python/bindings/module.h"

#include <chrono>

namespace tilewright::python {

/// Lets a long call that has released the GIL hear Ctrl-C, and tell a Python function how far it is. What
/// either raises cancels the call.
class Listener {
public:
    /// `function` may be None.
    explicit Listener(nb::handle function) : function_(function) {}

    /// Gives 0 to go on.
    template <typename... Values>
    int tell(Values... values) noexcept {
        // Another thread may be slow to give up the GIL.
        constexpr std::chrono::milliseconds between_looks{50};
        const auto now = std::chrono::steady_clock::now();
        if (raised_ || (function_.is_none() && now - last_ < between_looks)) {
            return raised_ ? 1 : 0;
        }
        last_ = now;
        const nb::gil_scoped_acquire acquired;
        try {
            if (PyErr_CheckSignals() != 0) {
                throw nb::python_error();
            }
            if (!function_.is_none()) {
                function_(values...);
            }
        } catch (...) {
            raised_ = std::current_exception();
        }
        return raised_ ? 1 : 0;
    }

    /// Throws what was raised, or else the call's own error.
    void check(tw_status status, const tw_context &context) const {
        if (raised_) {
            std::rethrow_exception(raised_);
        }
        apps::check(status, context);
    }

private:
    nb::handle function_;
    std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
    std::exception_ptr raised_;
};

} // namespace tilewright::python
