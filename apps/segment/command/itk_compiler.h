// Comes before all of ITK's headers. Debian's know only GCC, and refuse Clang, and so clang-tidy.
#pragma once

// NOLINTBEGIN(bugprone-reserved-identifier)
#ifdef __clang__
#pragma push_macro("__clang__")
#pragma push_macro("__GNUC__")
#undef __clang__
#undef __GNUC__
#define __GNUC__ 12
#include <itk_compiler_detection.h>
#pragma pop_macro("__GNUC__")
#pragma pop_macro("__clang__")
#endif
// NOLINTEND(bugprone-reserved-identifier)
