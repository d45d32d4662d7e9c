# A project that knows Tilewright only as an installed package.
cmake_minimum_required(VERSION 3.24)
project(outside C CXX)
find_package(Tilewright 0.1 REQUIRED COMPONENTS generator)
enable_testing()

add_executable(one_operator one_operator.c)
target_link_libraries(one_operator PRIVATE Tilewright::tilewright)
add_test(NAME one_operator COMMAND one_operator)

tilewright_add_pipeline(invert TEXT "a = $top - input; u8(a)" TYPE u8 CHANNELS 1)
tilewright_add_pipeline(cartoon SOURCES ../../examples/cartoon/cartoon_generator.cpp)
add_executable(everything everything.cc)
target_link_libraries(everything PRIVATE Tilewright::tilewright invert cartoon)
add_test(NAME everything COMMAND everything)

add_executable(applications applications.c)
target_link_libraries(applications PRIVATE Tilewright::stereo Tilewright::segment Tilewright::avs)
add_test(NAME applications COMMAND applications)
