tilewright_add_pipeline(cartoon SOURCES cartoon_generator.cpp TARGETS x86 cuda)

add_executable(cartoon_ppm main.c)
target_link_libraries(cartoon_ppm PRIVATE cartoon)
