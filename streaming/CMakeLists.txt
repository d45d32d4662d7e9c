add_library(tilewright_streaming STATIC job.cpp pieces.cpp seams.cpp strips.cpp tiling.cpp)
target_link_libraries(tilewright_streaming PUBLIC tilewright_compiler tilewright_storage)
