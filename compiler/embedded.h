// Files that the build puts inside the compiler, so that it needs nothing installed beside it.
#pragma once

#include <string_view>

namespace tilewright::embedded {

/// The whole of runtime/, as a static library.
std::string_view runtime_archive();
/// runtime/abi.h.
std::string_view abi_header();
/// The same for what a library with SPU code adds.
std::string_view spu_host_archive();
std::string_view spu_simulator_archive();
std::string_view spu_launch_header();
std::string_view spu_machine_header();
/// A digest of the compiler's sources and of Halide's version.
std::string_view compiler_identity();

} // namespace tilewright::embedded
