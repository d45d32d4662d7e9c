add_library(tilewright_generators STATIC
    args.cpp border.cpp correlation.cpp forks.cpp image.cpp irregular.cpp networks.cpp operators.cpp separable.cpp
    values.cpp windows.cpp
    box.cpp canny.cpp convolve.cpp gaussian.cpp gray.cpp harris.cpp match_template.cpp median.cpp morphology.cpp
    pyramid.cpp sobel.cpp threshold.cpp)
tilewright_use_halide(tilewright_generators)
target_link_libraries(tilewright_generators PUBLIC tilewright_runtime)
