set(sources
    arguments.cpp call.cpp cpu.cpp invoke.cpp layout.cpp peaks.cpp scratch.cpp thread_pool.cpp work_list.cpp
    cuda/device.cpp cuda/driver.cpp cuda/hysteresis.cpp cuda/images.cpp cuda/kernels.cpp cuda/packed_text.cpp
    cuda/queue.cpp
    irregular/correlate.cpp irregular/element.cpp irregular/hysteresis.cpp irregular/kernel.cpp irregular/median.cpp
    irregular/taps.cpp)
# These keep libstdc++ out, so that a plain `cc` can link a library.
set(options -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -ffp-contract=off -U_GLIBCXX_ASSERTIONS)
set_source_files_properties(irregular/correlate.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

find_program(TILEWRIGHT_NVCC nvcc PATHS ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES bin)
if(NOT TILEWRIGHT_NVCC)
    message(WARNING "There is no nvcc, so CUDA will lack canny, and device images in place or in unusual layouts.")
endif()
set(kernels ${CMAKE_CURRENT_BINARY_DIR}/kernels.ptx)
add_custom_command(OUTPUT ${kernels}
    COMMAND ${CMAKE_COMMAND} -DNVCC=${TILEWRIGHT_NVCC} -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/cuda/kernels.cu
        -DOUTPUT=${kernels} -P ${PROJECT_SOURCE_DIR}/cmake/CudaKernels.cmake
    DEPENDS cuda/kernels.cu ${PROJECT_SOURCE_DIR}/cmake/CudaKernels.cmake
    COMMENT "Compiling the runtime's CUDA kernels"
    VERBATIM)
add_custom_target(tilewright_cuda_kernels DEPENDS ${kernels})
set_source_files_properties(cuda/kernels.cpp PROPERTIES
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR} OBJECT_DEPENDS ${kernels})

# For our own programs.
add_library(tilewright_runtime STATIC ${sources})
target_compile_options(tilewright_runtime PRIVATE ${options})
target_link_libraries(tilewright_runtime PUBLIC tilewright_base pthread m dl)
add_dependencies(tilewright_runtime tilewright_cuda_kernels)

# For users' libraries, and so never sanitized. The compiler embeds it.
add_library(tilewright_shipped_runtime STATIC ${sources})
target_compile_options(tilewright_shipped_runtime PRIVATE ${options})
tilewright_ship(tilewright_shipped_runtime)
add_dependencies(tilewright_shipped_runtime tilewright_cuda_kernels)
