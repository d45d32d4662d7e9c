add_library(tilewright_files STATIC files.cpp)
target_link_libraries(tilewright_files PUBLIC tilewright_base PRIVATE PkgConfig::GLIB fmt::fmt)

add_library(tilewright_compiler STATIC
    archive.cpp back_ends.cpp cache.cpp embedded.cpp executable.cpp explain.cpp formats.cpp generator.cpp
    header.cpp library.cpp loader.cpp parallel.cpp passes.cpp pipeline.cpp program.cpp schedule_file.cpp settings.cpp
    text/elaborate.cpp text/functions.cpp text/parse.cpp text/source.cpp text/tokens.cpp text/value.cpp text/variants.cpp)
add_library(Tilewright::compiler ALIAS tilewright_compiler)
tilewright_use_halide(tilewright_compiler)
target_link_libraries(tilewright_compiler PUBLIC tilewright_schedules tilewright_spu tilewright_files
    PRIVATE PkgConfig::GLIB nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

# What embedded.cpp includes.
set(runtime_archive ${PROJECT_BINARY_DIR}/runtime/libtilewright_shipped_runtime.a)
set(spu_sources ${PROJECT_SOURCE_DIR}/cell_spu_backend)
set(spu_binaries ${PROJECT_BINARY_DIR}/cell_spu_backend)
set(spu_files ${spu_binaries}/host/libtilewright_shipped_spu_host.a
    ${spu_binaries}/simulator/libtilewright_shipped_spu_simulator.a ${spu_sources}/launch/launch.h ${spu_sources}/host/machine.h)
add_dependencies(tilewright_compiler
    tilewright_shipped_runtime tilewright_shipped_spu_host tilewright_shipped_spu_simulator)

set(identity ${CMAKE_CURRENT_BINARY_DIR}/compiler_identity.txt)
file(GLOB_RECURSE identified CONFIGURE_DEPENDS
    ${spu_sources}/* ${PROJECT_SOURCE_DIR}/compiler/* ${PROJECT_SOURCE_DIR}/generators/*
    ${PROJECT_SOURCE_DIR}/runtime/* ${PROJECT_SOURCE_DIR}/schedules/*)
add_custom_command(OUTPUT ${identity}
    COMMAND ${CMAKE_COMMAND} -DOUTPUT=${identity} -DSALT=${Halide_VERSION} "-DFILES=${identified}"
        -P ${PROJECT_SOURCE_DIR}/cmake/WriteIdentity.cmake
    DEPENDS ${identified}
    COMMENT "Identifying the compiler"
    VERBATIM)

set_source_files_properties(embedded.cpp PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON
    INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR};${PROJECT_BINARY_DIR}/runtime;${spu_binaries}"
    OBJECT_DEPENDS "${runtime_archive};${identity};${PROJECT_SOURCE_DIR}/runtime/abi.h;${spu_files}")
