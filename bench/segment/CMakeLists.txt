if(TARGET tilewright_segment_itk)
    add_executable(tilewright_segment_bench cases.cpp main.cpp)
    target_compile_options(tilewright_segment_bench PRIVATE -O1)
    target_compile_definitions(tilewright_segment_bench PRIVATE TILEWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(tilewright_segment_bench PRIVATE
        tilewright_segment tilewright_segment_itk tilewright_volume_files CLI11::CLI11)
endif()
