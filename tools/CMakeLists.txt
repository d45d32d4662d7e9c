find_package(CLI11 2 REQUIRED GLOBAL)
find_path(BOOST_INCLUDE_DIR boost/timer/progress_display.hpp REQUIRED)

add_subdirectory(front)

add_library(tilewright_tools STATIC report_errors.cpp)
tilewright_use_halide(tilewright_tools)
target_link_libraries(tilewright_tools PUBLIC tilewright_compiler tilewright_front)

add_subdirectory(autotune)

add_executable(tilewright cli/apps.cpp cli/compile.cpp cli/main.cpp cli/named_values.cpp cli/ops.cpp cli/peaks.cpp
    cli/run.cpp cli/tune.cpp)
add_dependencies(tilewright tilewright-time)
add_executable(Tilewright::cli ALIAS tilewright)
target_compile_options(tilewright PRIVATE -O1)
target_link_libraries(tilewright PRIVATE tilewright_tools tilewright_autotune tilewright_streaming CLI11::CLI11)

add_library(tilewright_generator STATIC generator/main.cpp)
add_library(Tilewright::generator ALIAS tilewright_generator)
tilewright_use_halide(tilewright_generator)
target_link_libraries(tilewright_generator PUBLIC tilewright_tools)

add_executable(tilewright_prebuild prebuild/main.cpp)
tilewright_use_halide(tilewright_prebuild)
target_link_libraries(tilewright_prebuild PRIVATE tilewright_tools nlohmann_json::nlohmann_json)
