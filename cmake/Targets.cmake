# What this project's own targets share.

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
add_compile_definitions(TILEWRIGHT_VERSION="${PROJECT_VERSION}")

add_library(tilewright_base INTERFACE)
target_include_directories(tilewright_base INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_features(tilewright_base INTERFACE cxx_std_20)
if(TILEWRIGHT_SANITIZE)
    # With sanitizers, GCC 12 warns falsely within <regex>.
    target_compile_options(tilewright_base INTERFACE
        -fsanitize=address,undefined -fno-sanitize-recover=all -fno-sanitize=vptr -Wno-maybe-uninitialized)
    target_link_options(tilewright_base INTERFACE -fsanitize=address,undefined)
endif()

# For code that goes into users' libraries, and so is never sanitized.
function(tilewright_ship target)
    target_compile_options(${target} PRIVATE -g0 -fno-lto -fno-sanitize=all)
    target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
endfunction()

# Halide.h takes seconds to parse, so it is precompiled once. The code that includes it spends its time inside
# libHalide, so optimising that code further would only slow the build.
function(tilewright_use_halide target)
    target_link_libraries(${target} PUBLIC tilewright_base Halide::Halide fmt::fmt)
    target_compile_options(${target} PRIVATE -O1 -fPIC)
    if(target STREQUAL "tilewright_generators")
        target_precompile_headers(${target} PRIVATE <Halide.h> <fmt/format.h>)
    else()
        target_precompile_headers(${target} REUSE_FROM tilewright_generators)
    endif()
endfunction()
