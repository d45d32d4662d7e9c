if(TARGET tilewright_segment_itk)
    add_executable(tilewright_segment_bench cases.cpp main.cpp)
    target_compile_options(tilewright_segment_bench PRIVATE -O1)
    target_compile_definitions(tilewright_segment_bench PRIVATE TILEWRIGHT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
    target_link_libraries(tilewright_segment_bench PRIVATE
        tilewright_segment tilewright_segment_itk tilewright_volume_files CLI11::CLI11)

    # With ITK's libraries beside it, for a machine that has a GPU and no packages.
    set_target_properties(tilewright_segment_bench PROPERTIES INSTALL_RPATH $ORIGIN)
    target_link_options(tilewright_segment_bench PRIVATE LINKER:--disable-new-dtags)
    install(TARGETS tilewright_segment_bench RUNTIME_DEPENDENCIES PRE_EXCLUDE_REGEXES "^(ld-|lib[cm]\\.so)"
        RUNTIME DESTINATION . COMPONENT segment-bench EXCLUDE_FROM_ALL
        LIBRARY DESTINATION . COMPONENT segment-bench EXCLUDE_FROM_ALL)
endif()
