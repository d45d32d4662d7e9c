# The benchmark beside NPP, and the bundle that takes it and the GPU tests to another machine.
add_executable(tilewright_gpu_bench EXCLUDE_FROM_ALL main.cpp works.cpp ../table.cpp)
target_include_directories(tilewright_gpu_bench SYSTEM PRIVATE ${TILEWRIGHT_NPP}/include ${TILEWRIGHT_CUDA_INCLUDE_DIR})
target_link_directories(tilewright_gpu_bench PRIVATE ${TILEWRIGHT_NPP}/lib)
set(npp c icc if im ist itc)
list(TRANSFORM npp REPLACE ".+" "-l:libnpp\\0.so.13")
# The stand-in only lends the driver's names. Both libraries are those of the machine where it runs.
target_link_libraries(tilewright_gpu_bench PRIVATE
    tilewright_base tilewright_library tilewright_stand_in ${npp} CLI11::CLI11 fmt::fmt-header-only)
target_link_options(tilewright_gpu_bench PRIVATE -static-libstdc++ -static-libgcc)
set_target_properties(tilewright_gpu_bench PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH /usr/local/cuda/lib64)

set(bundle ${CMAKE_CURRENT_BINARY_DIR}/tilewright-gpu)
add_custom_target(tilewright_gpu_bundle
    COMMAND ${CMAKE_COMMAND} -E make_directory ${bundle}
    COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_FILE:tilewright_gpu_tests> $<TARGET_FILE:tilewright_gpu_bench>
        ${CMAKE_CURRENT_SOURCE_DIR}/run ${bundle}
    COMMAND tilewright run input ${PROJECT_SOURCE_DIR}/examples/coffee.png -o ${bundle}/photograph.ppm
    COMMAND ${CMAKE_COMMAND} -E tar cJf ${PROJECT_BINARY_DIR}/tilewright-gpu.tar.xz tilewright-gpu
    VERBATIM)
add_dependencies(tilewright_gpu_bundle tilewright_gpu_tests tilewright_gpu_bench)
