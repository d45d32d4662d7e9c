find_package(OpenCL REQUIRED)
cmake_path(GET TILEWRIGHT_NVCC PARENT_PATH toolkit_programs)
find_program(TILEWRIGHT_PTXAS ptxas HINTS ${toolkit_programs} REQUIRED)
find_path(TILEWRIGHT_CUDA_INCLUDE_DIR cuda.h HINTS ${toolkit_programs}/../include REQUIRED)

add_library(tilewright_ptxas INTERFACE)
target_compile_definitions(tilewright_ptxas INTERFACE TILEWRIGHT_PTXAS="${TILEWRIGHT_PTXAS}")
target_include_directories(tilewright_ptxas INTERFACE ${PROJECT_SOURCE_DIR})

# The driver for machines with no GPU.
set(stand_in ${CMAKE_CURRENT_BINARY_DIR}/stand_in)
file(READ stand_in/prelude.cl prelude)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS stand_in/prelude.cl)
file(CONFIGURE OUTPUT ${stand_in}/prelude.inc CONTENT "R\"(@prelude@)\"" @ONLY)
add_library(tilewright_stand_in SHARED stand_in/driver.cpp stand_in/opencl.cpp stand_in/translate.cpp)
set_target_properties(tilewright_stand_in PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_in})
target_compile_options(tilewright_stand_in PRIVATE -O1)
target_compile_definitions(tilewright_stand_in PRIVATE CL_TARGET_OPENCL_VERSION=120 TILEWRIGHT_POCL_CACHE="${stand_in}/cache")
target_include_directories(tilewright_stand_in SYSTEM PRIVATE ${stand_in} ${TILEWRIGHT_CUDA_INCLUDE_DIR})
target_link_libraries(tilewright_stand_in PRIVATE tilewright_ptxas OpenCL::OpenCL fmt::fmt)

# Runs the tests that `filter` names once more, on the stand-in. With the machine's own driver they need a GPU.
function(tilewright_add_opencl_tests target label filter)
    add_dependencies(${target} tilewright_stand_in)
    gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 TEST_PREFIX OpenCL. TEST_FILTER ${filter}
        PROPERTIES LABELS ${label} TIMEOUT 600 ENVIRONMENT TILEWRIGHT_CACHE=${PROJECT_BINARY_DIR}/tests/cache
        ENVIRONMENT_MODIFICATION LD_LIBRARY_PATH=path_list_prepend:${PROJECT_BINARY_DIR}/tests/gpu/stand_in
        FAIL_REGULAR_EXPRESSION SKIPPED SKIP_REGULAR_EXPRESSION "^never$")
endfunction()

if(TILEWRIGHT_SANITIZE)
    tilewright_add_opencl_tests(tilewright_tests sanitize
        *CudaFusion*/1:*Funcs*OnCuda/Equalised:*Funcs*OnCuda/Mosaic:*OverInput/cuda:Operators/4.*OnCuda:*WorkLists.Gather*/cuda)
    return()
endif()
tilewright_add_opencl_tests(tilewright_tests opencl *Cuda*:*/cuda-*/Cases.*)
target_sources(tilewright_outside_tests PRIVATE device.cpp front_ends_test.cpp)
target_include_directories(tilewright_outside_tests SYSTEM PRIVATE ${TILEWRIGHT_CUDA_INCLUDE_DIR})
tilewright_add_opencl_tests(tilewright_outside_tests opencl *Cuda*)

# The tests that need no compiler, and so can travel to a machine with a GPU.
tilewright_add_pipeline(gpu_test_edges TEXT "gray | gaussian(size=5) | canny(low=50, high=150) | dilate"
    TYPE u8 CHANNELS 3 TARGETS x86 cuda)
add_executable(tilewright_gpu_tests
    device.cpp operators_test.cpp streams_test.cpp ../cases_test.cpp ../support/route_through_library.cpp)
target_compile_options(tilewright_gpu_tests PRIVATE -O1)
target_include_directories(tilewright_gpu_tests SYSTEM PRIVATE ${TILEWRIGHT_CUDA_INCLUDE_DIR})
target_link_libraries(tilewright_gpu_tests PRIVATE tilewright_library gpu_test_edges tilewright_test_pixels
    fmt::fmt-header-only)
target_link_options(tilewright_gpu_tests PRIVATE -static-libstdc++ -static-libgcc)
gtest_discover_tests(tilewright_gpu_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS gpu TIMEOUT 600)
tilewright_add_opencl_tests(tilewright_gpu_tests opencl *)

add_executable(tilewright_ptxas_tests ptxas_test.cpp)
target_compile_definitions(tilewright_ptxas_tests PRIVATE TILEWRIGHT_BINARY_DIR="${PROJECT_BINARY_DIR}")
target_link_libraries(tilewright_ptxas_tests PRIVATE tilewright_ptxas tilewright_runtime GTest::gtest_main)
add_dependencies(tilewright_ptxas_tests tilewright_library_files)
gtest_discover_tests(tilewright_ptxas_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS opencl TIMEOUT 900)
