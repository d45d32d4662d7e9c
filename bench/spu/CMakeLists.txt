add_executable(tilewright_spu_bench main.cpp timeline.cpp)
tilewright_use_halide(tilewright_spu_bench)
target_link_libraries(tilewright_spu_bench PRIVATE tilewright_tools)

# Simulated cycles are the same on every machine, so the limits are a test too.
if(TILEWRIGHT_TESTS)
    add_test(NAME SpuFiguresKeepTheirLimits COMMAND tilewright_spu_bench --limits-only)
    set_tests_properties(SpuFiguresKeepTheirLimits PROPERTIES LABELS outside
        ENVIRONMENT TILEWRIGHT_CACHE=${PROJECT_BINARY_DIR}/tests/cache)
endif()
