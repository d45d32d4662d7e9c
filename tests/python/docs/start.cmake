# What comes before each of the manual's examples of CMake.
cmake_minimum_required(VERSION 3.24)
project(reader C CXX)
find_package(Tilewright REQUIRED COMPONENTS generator)
add_executable(app examples/cartoon/main.c)
