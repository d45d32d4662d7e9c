# One module of them all, which `tilewright tune` loads. tilewright_add_pipeline makes a library of any one.
add_library(example_generators OBJECT
    bilateral_grid.cpp camera.cpp interpolate.cpp local_laplacian.cpp multigrid.cpp unsharp.cpp)
tilewright_use_halide(example_generators)

add_library(example_generators_module MODULE $<TARGET_OBJECTS:example_generators>)
set_target_properties(example_generators_module PROPERTIES PREFIX "" OUTPUT_NAME generators LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
target_link_libraries(example_generators_module PRIVATE tilewright_base Halide::Halide)
