find_package(GTest REQUIRED)
include(GoogleTest)
include(${PROJECT_SOURCE_DIR}/cmake/SpuBinutils.cmake)

# The outside check, for any test of SPU programs.
add_library(tilewright_spu_binutils_check STATIC binutils.cpp)
target_compile_definitions(tilewright_spu_binutils_check PRIVATE SPU_BINUTILS_DIR="${SPU_BINUTILS_DIR}")
target_link_libraries(tilewright_spu_binutils_check PUBLIC tilewright_spu_isa GTest::gtest)
add_dependencies(tilewright_spu_binutils_check spu_binutils)

# tw_spu_run_libspe2, on a mock of libspe2 that the simulator backs.
add_library(tilewright_spu_mock_cell STATIC mock/libspe2.cpp ${PROJECT_SOURCE_DIR}/cell_spu_backend/launch/libspe2.c)
target_include_directories(tilewright_spu_mock_cell PRIVATE mock)
# AddressSanitizer's marks on the stack would outlive a cancelled thread.
target_compile_options(tilewright_spu_mock_cell PRIVATE $<$<C_COMPILER_ID:GNU>:--param=asan-stack=0>)
target_link_libraries(tilewright_spu_mock_cell PUBLIC tilewright_spu_simulator pthread)

add_library(tilewright_spu_test_support STATIC support.cpp)
target_link_libraries(tilewright_spu_test_support PUBLIC tilewright_spu_isa tilewright_spu_simulator)

add_executable(tilewright_spu_machine_tests
    assembler_test.cpp dma_test.cpp faults_test.cpp instructions_test.cpp launch_test.cpp timing_test.cpp)
# Their time goes to the simulator, so optimising them would only slow the build.
target_compile_options(tilewright_spu_machine_tests PRIVATE -O0)
target_link_libraries(tilewright_spu_machine_tests PRIVATE
    tilewright_spu_test_support tilewright_spu_binutils_check tilewright_spu_mock_cell GTest::gmock_main)
gtest_discover_tests(tilewright_spu_machine_tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES LABELS sanitize TIMEOUT 600)

add_test(NAME SpuSimulatorLinksWithPlainC COMMAND sh -c "\"$@\" -o plain_c && ./plain_c" sh
    ${CMAKE_C_COMPILER} -std=c99 -I${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR}/plain_c.c
    $<TARGET_FILE:tilewright_shipped_spu_simulator> -lm)
set_tests_properties(SpuSimulatorLinksWithPlainC PROPERTIES LABELS outside)

add_executable(tilewright_spu_speed speed.cpp)
target_link_libraries(tilewright_spu_speed PRIVATE tilewright_spu_test_support)
