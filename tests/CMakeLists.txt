find_package(GTest REQUIRED)
include(GoogleTest)

# What needs no compiler.
add_library(tilewright_test_pixels STATIC support/buffer.cpp support/pixels.cpp support/random.cpp)
target_compile_options(tilewright_test_pixels PRIVATE -O1)
target_link_libraries(tilewright_test_pixels PUBLIC tilewright_runtime tilewright_reference GTest::gmock_main PRIVATE fmt::fmt-header-only)

add_library(tilewright_test_support STATIC support/pipelines.cpp support/route_through_compiler.cpp support/shell.cpp)
tilewright_use_halide(tilewright_test_support)
target_compile_definitions(tilewright_test_support PUBLIC
    TILEWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}" TILEWRIGHT_BINARY_DIR="${PROJECT_BINARY_DIR}"
    TILEWRIGHT_PROGRAM="$<TARGET_FILE:tilewright>")
target_link_libraries(tilewright_test_support PUBLIC tilewright_compiler tilewright_test_pixels)

add_custom_target(tilewright_sanitized_tests)
function(tilewright_add_tests target label)
    add_executable(${target} ${ARGN})
    tilewright_use_halide(${target})
    target_link_libraries(${target} PRIVATE tilewright_test_support)
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES LABELS ${label} TIMEOUT 600
        ENVIRONMENT TILEWRIGHT_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)
    if(label STREQUAL "sanitize")
        add_dependencies(tilewright_sanitized_tests ${target})
    endif()
endfunction()

# Quick and seeded. They run under the sanitizers too.
tilewright_add_tests(tilewright_tests sanitize
    arithmetic_test.cpp cases_test.cpp fusion_test.cpp hysteresis_test.cpp layout_test.cpp operators_test.cpp
    runtime_test.cpp scheduler_test.cpp streaming_test.cpp text_test.cpp work_list_test.cpp)
target_link_libraries(tilewright_tests PRIVATE tilewright_streaming)

# Against OpenCV, and through the command line and a C compiler.
tilewright_add_tests(tilewright_outside_tests outside
    cli_test.cpp embedded_test.cpp library_test.cpp opencv_test.cpp pictures_test.cpp prebuilt_test.cpp)
target_link_libraries(tilewright_outside_tests PRIVATE tilewright_library tilewright_pictures cartoon)
tilewright_use_opencv(tilewright_outside_tests "")
add_dependencies(tilewright_outside_tests tilewright cartoon_ppm)

add_subdirectory(spu_machine)
add_subdirectory(spu)

# The runtime's threads, under ThreadSanitizer, which cannot share a program with the other sanitizers.
if(NOT TILEWRIGHT_SANITIZE)
    get_target_property(runtime_sources tilewright_runtime SOURCES)
    list(FILTER runtime_sources EXCLUDE REGEX ^cuda/)
    list(TRANSFORM runtime_sources PREPEND ${PROJECT_SOURCE_DIR}/runtime/)
    add_executable(tilewright_race_tests hysteresis_test.cpp ${runtime_sources})
    target_compile_options(tilewright_race_tests PRIVATE -O1 -fsanitize=thread)
    target_link_options(tilewright_race_tests PRIVATE -fsanitize=thread)
    target_link_libraries(tilewright_race_tests PRIVATE tilewright_base GTest::gtest_main)
    # Its runtime may fail to start where addresses are randomised widely.
    add_test(NAME Races COMMAND setarch -R $<TARGET_FILE:tilewright_race_tests>)
endif()
if(TILEWRIGHT_NVCC)
    add_subdirectory(gpu)
else()
    message(WARNING "There is no nvcc, so the tests of CUDA without a GPU are left out.")
endif()
add_subdirectory(autotune)
add_subdirectory(stereo)
add_subdirectory(segment)
add_subdirectory(avs)
if(TILEWRIGHT_PYTHON)
    add_subdirectory(python)
endif()
