tilewright_add_app(avs
    GENERATORS generators/loop_filter.cpp generators/prediction.cpp generators/transform.cpp
    SOURCES crew.cpp decoder.cpp interpolate.cpp job.cpp
        pixels/band.cpp pixels/blocks.cpp pixels/edges.cpp pixels/intra.cpp
        syntax/bits.cpp syntax/coefficients.cpp syntax/headers.cpp syntax/macroblocks.cpp syntax/slices.cpp
        syntax/stream.cpp)
target_compile_options(tilewright_avs PRIVATE -fno-semantic-interposition)
tilewright_add_app_stage(avs luma_16 GENERATOR prediction WORK_LIST 16x16 SCHEDULE generators/luma.json)
tilewright_add_app_stage(avs luma_8 GENERATOR prediction WORK_LIST 8x8 SCHEDULE generators/luma.json)
tilewright_add_app_stage(avs chroma_8 GENERATOR prediction PARAMS chroma=true WORK_LIST 8x8)
tilewright_add_app_stage(avs chroma_4 GENERATOR prediction PARAMS chroma=true WORK_LIST 4x4)
tilewright_add_app_stage(avs transform TARGETS x86 cuda WORK_LIST 8x8)
tilewright_add_app_stage(avs loop_filter TARGETS x86 cuda WORK_LIST 128x8)
tilewright_add_app_stage(avs sides TARGETS x86 cuda)
tilewright_add_app_stage(avs margins TARGETS x86 cuda)

tilewright_add_app_command(avs command/container.cpp command/input.cpp command/main.cpp command/output.cpp)
# Only its headers: the program loads it when it meets a container.
pkg_check_modules(AVFORMAT libavformat)
if(AVFORMAT_FOUND)
    target_include_directories(tilewright-avs SYSTEM PRIVATE ${AVFORMAT_INCLUDE_DIRS})
    target_compile_definitions(tilewright-avs PRIVATE TILEWRIGHT_HAS_AVFORMAT)
else()
    message(WARNING "There is no libavformat, so `tilewright avs` will read only elementary streams.")
endif()
