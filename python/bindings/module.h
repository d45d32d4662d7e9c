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

/// What `set_threads` gave.
int chosen_threads();

/// Throws UsageError unless a context takes the count.
int checked_threads(int count);

} // namespace tilewright::python
