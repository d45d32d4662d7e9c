set(TILEWRIGHT_BENCH_OPENCV "" CACHE PATH "The prefix of the OpenCV to time; empty for the system's")
find_package(benchmark REQUIRED)
find_package(CLI11 2 REQUIRED)

tilewright_add_pipeline(bench_canny TEXT "canny(low=50, high=150)" TYPE u8 CHANNELS 1)
tilewright_add_pipeline(bench_gaussian TEXT "gaussian(size=5)" TYPE u8 CHANNELS 1)
tilewright_add_pipeline(bench_fused TEXT "gaussian(size=5) | canny(low=50, high=150)" TYPE u8 CHANNELS 1)

add_executable(tilewright_bench
    chart.cpp main.cpp measure.cpp operator_works.cpp photographs.cpp pipeline_works.cpp table.cpp timing.cpp)
target_compile_definitions(tilewright_bench PRIVATE TILEWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tilewright_bench PRIVATE
    tilewright_base tilewright_library bench_canny bench_gaussian bench_fused benchmark::benchmark CLI11::CLI11 fmt::fmt)
tilewright_use_opencv(tilewright_bench "${TILEWRIGHT_BENCH_OPENCV}")

set(TILEWRIGHT_NPP "" CACHE PATH "The prefix of NPP 13, for the GPU bundle")
if(TILEWRIGHT_NPP AND TARGET tilewright_stand_in)
    add_subdirectory(gpu)
endif()

add_subdirectory(spu)
if(TARGET example_generators)
    add_subdirectory(schedules)
endif()
add_subdirectory(stereo)
add_subdirectory(segment)
add_subdirectory(avs)
