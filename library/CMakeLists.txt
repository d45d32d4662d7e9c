# libtilewright.a: each operator as a pipeline of one stage, through the same compiler as any other.
if(TILEWRIGHT_STAGES_FROM)
    set(generated ${TILEWRIGHT_STAGES_FROM}/library/generated)
else()
    set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
    file(GLOB tuned CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/schedules/tuned/*.json)
    add_custom_command(OUTPUT ${generated}/libtilewright.a ${generated}/tilewright_operators.h
        COMMAND tilewright_prebuild ${generated} ${tuned}
        DEPENDS tilewright_prebuild ${tuned}
        COMMENT "Compiling the operator library, which takes some minutes"
        VERBATIM USES_TERMINAL)
endif()
add_custom_target(tilewright_library_files ALL DEPENDS ${generated}/libtilewright.a)
set(TILEWRIGHT_LIBRARY_DIR ${generated} PARENT_SCOPE)

add_library(tilewright_library INTERFACE)
add_library(Tilewright::tilewright ALIAS tilewright_library)
add_dependencies(tilewright_library tilewright_library_files)
target_include_directories(tilewright_library INTERFACE ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
target_include_directories(tilewright_library SYSTEM INTERFACE ${generated})
target_link_libraries(tilewright_library INTERFACE ${generated}/libtilewright.a pthread m dl)
