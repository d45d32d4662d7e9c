add_library(tilewright_apps STATIC common/array.cpp common/calls.cpp common/host_memory.cpp)
target_link_libraries(tilewright_apps PUBLIC tilewright_spu_host fmt::fmt-header-only)
target_include_directories(tilewright_apps PUBLIC ${PROJECT_SOURCE_DIR}/library)

# tilewright_add_app(<name> GENERATORS <file>... SOURCES <file>...)
#
# Defines the library Tilewright::<name>, from host logic that needs no files and no compiler.
function(tilewright_add_app name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "GENERATORS;SOURCES")
    add_library(tilewright_${name}_generators OBJECT EXCLUDE_FROM_ALL ${arg_GENERATORS})
    tilewright_use_halide(tilewright_${name}_generators)
    add_library(tilewright_${name} STATIC ${arg_SOURCES})
    add_library(Tilewright::${name} ALIAS tilewright_${name})
    target_link_libraries(tilewright_${name} PUBLIC tilewright_apps)
    set_property(GLOBAL APPEND PROPERTY TILEWRIGHT_APPS ${name})
endfunction()

# tilewright_add_app_stage(<app> <name> <option of tilewright_add_pipeline>...)
#
# Compiles one of the application's generators as the function tilewright_<app>_<name>, by default for every
# back end.
function(tilewright_add_app_stage app name)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "GENERATOR" "TARGETS")
    set(stage tilewright_${app}_${name})
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${stage}.pipeline)
    if(TILEWRIGHT_STAGES_FROM)
        string(REPLACE ${PROJECT_BINARY_DIR} ${TILEWRIGHT_STAGES_FROM} folder ${folder})
    else()
        if(NOT arg_GENERATOR)
            set(arg_GENERATOR ${name})
        endif()
        if(NOT arg_TARGETS)
            set(arg_TARGETS x86 cuda spu)
        endif()
        tilewright_add_pipeline(${stage} ${arg_UNPARSED_ARGUMENTS} GENERATOR ${arg_GENERATOR} TARGETS ${arg_TARGETS}
            SOURCES $<TARGET_OBJECTS:tilewright_${app}_generators>)
        add_dependencies(tilewright_${app} ${stage}_files)
    endif()
    target_include_directories(tilewright_${app} SYSTEM PUBLIC ${folder})
    # Our own runtime comes first, so that a sanitized build has it rather than the stage's copy.
    set_property(TARGET tilewright_${app} APPEND PROPERTY INTERFACE_LINK_LIBRARIES
        ${folder}/lib${stage}.a tilewright_spu_host)
    set_property(TARGET tilewright_${app} APPEND PROPERTY TILEWRIGHT_STAGES ${folder}/lib${stage}.a)
endfunction()

# tilewright_add_app_command(<app> <file>...)
#
# The program tilewright-<app>, which `tilewright <app>` runs, so that no other command loads its libraries.
function(tilewright_add_app_command app)
    add_executable(tilewright-${app} ${ARGN})
    target_compile_options(tilewright-${app} PRIVATE -O1)
    target_link_libraries(tilewright-${app} PRIVATE tilewright_front tilewright_${app} CLI11::CLI11)
    install(TARGETS tilewright-${app})
endfunction()

add_subdirectory(stereo)
add_subdirectory(segment)
add_subdirectory(avs)
