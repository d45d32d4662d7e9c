add_library(tilewright_reference STATIC canny.cpp image.cpp linear.cpp neighbourhoods.cpp pointwise.cpp scores.cpp)
target_sources(tilewright_reference PRIVATE stereo.cpp terrain.cpp)
target_link_libraries(tilewright_reference PUBLIC tilewright_base)
