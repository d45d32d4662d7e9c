# tilewright_add_pipeline(<name> SOURCES <file>... [GENERATOR <registered name>] [PARAMS <key=value>...]
#                         [LINK_LIBRARIES <target>...] [WORK_LIST <WxH or WxHxD>])
# tilewright_add_pipeline(<name> TEXT <pipeline> | FILE <file.tw>  TYPE <type> [CHANNELS <n>] [OPTIONS <word>...])
#
# Builds a Halide generator with no schedule, or pipeline text, into lib<name>.a and <name>.h, and defines the
# target <name> to link with. OPTIONS go to `tilewright compile`. Both forms take TARGETS <back end>...,
# which is x86 by default, and SCHEDULE <file>. For a generator, the target <name>_module builds <name>.so,
# which `tilewright tune` takes.
function(tilewright_add_pipeline name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "GENERATOR;TEXT;FILE;TYPE;CHANNELS;SCHEDULE;WORK_LIST"
        "SOURCES;PARAMS;LINK_LIBRARIES;OPTIONS;TARGETS")
    if(arg_UNPARSED_ARGUMENTS OR NOT (arg_SOURCES OR (arg_TYPE AND (DEFINED arg_TEXT OR arg_FILE))))
        message(FATAL_ERROR "tilewright_add_pipeline(${name}) needs SOURCES, or TYPE with TEXT or FILE; "
            "it did not understand: ${arg_UNPARSED_ARGUMENTS}")
    endif()
    set(folder ${CMAKE_CURRENT_BINARY_DIR}/${name}.pipeline)
    list(JOIN arg_TARGETS , targets)

    if(arg_SOURCES)
        if(NOT arg_GENERATOR)
            set(arg_GENERATOR ${name})
        endif()
        if(NOT targets)
            set(targets x86)
        endif()
        set(tool ${name}_generator)
        add_executable(${tool} ${arg_SOURCES})
        target_link_libraries(${tool} PRIVATE Tilewright::generator ${arg_LINK_LIBRARIES})
        add_library(${name}_module MODULE EXCLUDE_FROM_ALL ${arg_SOURCES})
        set_target_properties(${name}_module PROPERTIES PREFIX "" OUTPUT_NAME ${name})
        target_link_libraries(${name}_module PRIVATE Tilewright::generator ${arg_LINK_LIBRARIES})
        set(arguments ${arg_GENERATOR} ${name} ${folder} ${targets} ${arg_PARAMS})
    else()
        if(DEFINED arg_TEXT)
            # In a file, the text is safe from CMake's lists and from the shell.
            set(arg_FILE ${folder}/${name}.tw)
            file(CONFIGURE OUTPUT ${arg_FILE} CONTENT "@arg_TEXT@" @ONLY)
        endif()
        cmake_path(ABSOLUTE_PATH arg_FILE)
        set(tool Tilewright::cli)
        set(arguments compile ${arg_FILE} --name ${name} --type ${arg_TYPE} -o ${folder} ${arg_OPTIONS})
        if(targets)
            list(APPEND arguments --target ${targets})
        endif()
        if(arg_CHANNELS)
            list(APPEND arguments --channels ${arg_CHANNELS})
        endif()
    endif()

    if(arg_SCHEDULE)
        cmake_path(ABSOLUTE_PATH arg_SCHEDULE)
        list(APPEND arguments --schedule=${arg_SCHEDULE})
    endif()
    if(arg_WORK_LIST)
        list(APPEND arguments --work-list=${arg_WORK_LIST})
    endif()

    add_custom_command(OUTPUT ${folder}/lib${name}.a ${folder}/${name}.h
        COMMAND ${tool} ${arguments}
        DEPENDS ${tool} ${arg_FILE} ${arg_SCHEDULE}
        COMMENT "Compiling the pipeline ${name}"
        VERBATIM)
    add_custom_target(${name}_files DEPENDS ${folder}/lib${name}.a)
    add_library(${name} INTERFACE)
    add_dependencies(${name} ${name}_files)
    target_include_directories(${name} SYSTEM INTERFACE ${folder})
    target_link_libraries(${name} INTERFACE ${folder}/lib${name}.a pthread m dl)
endfunction()
