# Stands in for the project under pip, so that a wheel is packed from the finished build in BUILD.
cmake_minimum_required(VERSION 3.28)
project(wheel NONE)
add_custom_target(tilewright_python)
install(SCRIPT ${BUILD}/python/cmake_install.cmake COMPONENT python)
