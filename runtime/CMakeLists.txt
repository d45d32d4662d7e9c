set(sources
    arguments.cpp call.cpp cpu.cpp invoke.cpp layout.cpp peaks.cpp scratch.cpp thread_pool.cpp
    irregular/correlate.cpp irregular/element.cpp irregular/hysteresis.cpp irregular/kernel.cpp irregular/median.cpp
    irregular/taps.cpp)
# These keep libstdc++ out, so that a plain `cc` can link a library.
set(options -O2 -fno-exceptions -fno-rtti -fno-threadsafe-statics -ffp-contract=off -U_GLIBCXX_ASSERTIONS)
set_source_files_properties(irregular/correlate.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

# For our own programs.
add_library(tilewright_runtime STATIC ${sources})
target_compile_options(tilewright_runtime PRIVATE ${options})
target_link_libraries(tilewright_runtime PUBLIC tilewright_base pthread m)

# For users' libraries, and so never sanitized. The compiler embeds it.
add_library(tilewright_shipped_runtime STATIC ${sources})
target_compile_options(tilewright_shipped_runtime PRIVATE ${options} -g0 -fno-lto -fno-sanitize=all)
target_include_directories(tilewright_shipped_runtime PRIVATE ${PROJECT_SOURCE_DIR})
