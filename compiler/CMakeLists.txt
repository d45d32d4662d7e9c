add_library(tilewright_compiler STATIC
    archive.cpp back_ends.cpp cache.cpp embedded.cpp executable.cpp explain.cpp files.cpp formats.cpp generator.cpp
    header.cpp library.cpp loader.cpp parallel.cpp pipeline.cpp program.cpp
    text/elaborate.cpp text/functions.cpp text/parse.cpp text/source.cpp text/tokens.cpp text/value.cpp text/variants.cpp)
add_library(Tilewright::compiler ALIAS tilewright_compiler)
tilewright_use_halide(tilewright_compiler)
target_link_libraries(tilewright_compiler PUBLIC tilewright_schedules PRIVATE PkgConfig::GLIB ${CMAKE_DL_LIBS})

# What embedded.cpp includes.
set(runtime_archive ${PROJECT_BINARY_DIR}/runtime/libtilewright_shipped_runtime.a)
add_dependencies(tilewright_compiler tilewright_shipped_runtime)

set(identity ${CMAKE_CURRENT_BINARY_DIR}/compiler_identity.txt)
file(GLOB_RECURSE identified CONFIGURE_DEPENDS
    ${PROJECT_SOURCE_DIR}/compiler/* ${PROJECT_SOURCE_DIR}/generators/*
    ${PROJECT_SOURCE_DIR}/runtime/* ${PROJECT_SOURCE_DIR}/schedules/*)
add_custom_command(OUTPUT ${identity}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${identity} -DSALT=${Halide_VERSION} "-DFILES=${identified}"
        -P ${PROJECT_SOURCE_DIR}/cmake/WriteIdentity.cmake
    DEPENDS ${identified}
    COMMENT "Identifying the compiler"
    VERBATIM)

set_source_files_properties(embedded.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON
    INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR};${PROJECT_BINARY_DIR}/runtime"
    OBJECT_DEPENDS "${runtime_archive};${identity};${PROJECT_SOURCE_DIR}/runtime/abi.h")
