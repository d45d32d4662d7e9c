# What all command lines share. It needs no compiler.
add_library(tilewright_front STATIC exit_status.cpp machine.cpp progress_bar.cpp)
target_compile_options(tilewright_front PRIVATE -O1)
target_include_directories(tilewright_front SYSTEM PUBLIC ${BOOST_INCLUDE_DIR})
target_link_libraries(tilewright_front PUBLIC tilewright_files tilewright_spu_simulator fmt::fmt
    PRIVATE nlohmann_json::nlohmann_json)
