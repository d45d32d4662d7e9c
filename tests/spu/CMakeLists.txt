tilewright_add_tests(tilewright_spu_tests sanitize
    emitter_test.cpp schedule_file_test.cpp skeleton_test.cpp tiling_test.cpp)
target_link_libraries(tilewright_spu_tests PRIVATE tilewright_spu_binutils_check tilewright_spu_mock_cell)

if(NOT TILEWRIGHT_SANITIZE)
    tilewright_add_pipeline(half_pixels SOURCES half_pixels_generator.cpp TARGETS spu WORK_LIST 8x8
        SCHEDULE half_pixels.json)
    tilewright_add_tests(tilewright_spu_outside_tests outside front_ends_test.cpp)
    target_link_libraries(tilewright_spu_outside_tests PRIVATE tilewright_spu_binutils_check nlohmann_json::nlohmann_json)
    target_compile_definitions(tilewright_spu_outside_tests PRIVATE
        HALF_PIXELS_DIR="${CMAKE_CURRENT_BINARY_DIR}/half_pixels.pipeline")
    add_dependencies(tilewright_spu_outside_tests tilewright half_pixels_files)
endif()
