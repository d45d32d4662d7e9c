add_executable(tilewright_stereo_bench main.cpp pairs.cpp ../timing.cpp)
target_compile_options(tilewright_stereo_bench PRIVATE -O1)
target_compile_definitions(tilewright_stereo_bench PRIVATE TILEWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tilewright_stereo_bench PRIVATE tilewright_stereo tilewright_reference tilewright_front
    benchmark::benchmark CLI11::CLI11)
tilewright_use_opencv(tilewright_stereo_bench "${TILEWRIGHT_BENCH_OPENCV}" calib3d)
