add_library(tilewright_generators STATIC
    args.cpp border.cpp image.cpp irregular.cpp operators.cpp separable.cpp values.cpp
    canny.cpp gaussian.cpp gray.cpp sobel.cpp threshold.cpp)
tilewright_use_halide(tilewright_generators)
target_link_libraries(tilewright_generators PUBLIC tilewright_runtime)
