pkg_check_modules(AVCODEC IMPORTED_TARGET libavcodec libavutil)
if(NOT AVCODEC_FOUND)
    message(WARNING "There is no libavcodec, so the benchmark of AVS is left out.")
    return()
endif()
add_executable(tilewright_avs_bench main.cpp compensation.cpp decoding.cpp
    ${PROJECT_SOURCE_DIR}/reference/avs.cpp ${PROJECT_SOURCE_DIR}/reference/avs_ffmpeg.cpp)
target_compile_options(tilewright_avs_bench PRIVATE -O1)
target_compile_definitions(tilewright_avs_bench PRIVATE TILEWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(tilewright_avs_bench PRIVATE
    tilewright_avs tilewright_front tilewright_reference PkgConfig::AVCODEC CLI11::CLI11)
