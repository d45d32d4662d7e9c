// The parts of the extension module `tilewright._core`.
#pragma once

#include <nanobind/nanobind.h>

namespace tilewright::python {

namespace nb = nanobind;

void bind_operators(nb::module_ &module);
void bind_pipeline(nb::module_ &module);
void bind_pictures(nb::module_ &module);
void bind_peaks(nb::module_ &module);
void bind_tiling(nb::module_ &module);
void bind_stereo(nb::module_ &module);
void bind_segment(nb::module_ &module);
void bind_avs(nb::module_ &module);

/// Gives what `job` does. Other Python threads run meanwhile.
template <typename Job>
decltype(auto) without_gil(const Job &job) {
    const nb::gil_scoped_release released;
    return job();
}

/// What `set_threads` gave.
int chosen_threads();

/// Throws UsageError unless a context takes the count.
int checked_threads(int count);

} // namespace tilewright::python
