// The module `tilewright._codecs`. It keeps libvips, and all that it loads, out of programs that read no
// file.
#include "pictures/picture.h"

#include <nanobind/nanobind.h>

NB_MODULE(_codecs, module) { // NOLINT
    module.attr("files") = nanobind::capsule(&tilewright::picture_files);
}
