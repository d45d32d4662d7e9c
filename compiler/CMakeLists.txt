add_library(tilewright_compiler STATIC
    cache.cpp embedded.cpp executable.cpp explain.cpp files.cpp formats.cpp generator.cpp header.cpp library.cpp
    loader.cpp pipeline.cpp program.cpp
    text/elaborate.cpp text/functions.cpp text/parse.cpp text/source.cpp text/tokens.cpp text/value.cpp)
add_library(Tilewright::compiler ALIAS tilewright_compiler)
tilewright_use_halide(tilewright_compiler)
target_link_libraries(tilewright_compiler PUBLIC tilewright_schedules PRIVATE PkgConfig::GLIB ${CMAKE_DL_LIBS})

# What embedded.cpp includes.
set(runtime_object ${CMAKE_CURRENT_BINARY_DIR}/tilewright_runtime.o)
add_custom_command(OUTPUT ${runtime_object}
    COMMAND ${CMAKE_LINKER} -r -o ${runtime_object} $<TARGET_OBJECTS:tilewright_shipped_runtime>
    DEPENDS tilewright_shipped_runtime $<TARGET_OBJECTS:tilewright_shipped_runtime>
    COMMAND_EXPAND_LISTS VERBATIM)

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
    INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}
    OBJECT_DEPENDS "${runtime_object};${identity};${PROJECT_SOURCE_DIR}/runtime/abi.h")
