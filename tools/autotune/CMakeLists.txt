# What checks and times candidates. It needs no compiler, and travels in bundles.
add_library(tilewright_trials STATIC calls.cpp child.cpp history.cpp job.cpp trial.cpp)
target_compile_options(tilewright_trials PRIVATE -O1)
target_link_libraries(tilewright_trials PUBLIC tilewright_spu_host nlohmann_json::nlohmann_json PRIVATE fmt::fmt-header-only)

add_executable(tilewright-time time_bundle.cpp ${PROJECT_SOURCE_DIR}/compiler/loader.cpp)
target_compile_options(tilewright-time PRIVATE -O1)
target_link_libraries(tilewright-time PRIVATE tilewright_trials fmt::fmt-header-only)
# Generated code finds the maths library's functions by name.
target_link_options(tilewright-time PRIVATE -static-libstdc++ -static-libgcc -s LINKER:--no-as-needed -lm)

add_library(tilewright_autotune STATIC
    builder.cpp bundle.cpp halide_schedules.cpp moves.cpp result.cpp samples.cpp search.cpp subject.cpp tune.cpp)
tilewright_use_halide(tilewright_autotune)
target_link_libraries(tilewright_autotune PUBLIC tilewright_trials tilewright_compiler tilewright_pictures)
