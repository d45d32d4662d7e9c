# The package in this folder of the build can be imported as it is. The component `python` is the wheel.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy GLOBAL)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind 3 CONFIG REQUIRED)
set(package ${CMAKE_CURRENT_BINARY_DIR}/tilewright)

nanobind_add_module(_core NB_DOMAIN tilewright NB_SUPPRESS_WARNINGS NOMINSIZE
    bindings/arrays.cpp bindings/module.cpp bindings/operators.cpp bindings/peaks.cpp bindings/pictures.cpp
    bindings/pipeline.cpp bindings/tiling.cpp bindings/avs.cpp bindings/segment.cpp bindings/stereo.cpp)
target_compile_options(_core PRIVATE -O1)
# Our own runtime comes before the library's copy of it.
target_link_libraries(_core PRIVATE tilewright_streaming tilewright_stereo tilewright_segment tilewright_avs
    tilewright_library Python::NumPy)
# The command's reader of containers.
target_sources(_core PRIVATE ../apps/avs/command/container.cpp ../apps/avs/command/input.cpp)
target_compile_definitions(_core PRIVATE $<TARGET_PROPERTY:tilewright-avs,COMPILE_DEFINITIONS>)
target_include_directories(_core SYSTEM PRIVATE ${AVFORMAT_INCLUDE_DIRS})

nanobind_add_module(_codecs NB_DOMAIN tilewright NB_SUPPRESS_WARNINGS bindings/codecs.cpp)
target_link_libraries(_codecs PRIVATE tilewright_pictures)

foreach(module _core _codecs)
    set_target_properties(${module} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})
    target_link_options(${module} PRIVATE LINKER:--exclude-libs,ALL)
endforeach()

file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.py *.pyi *.typed)
file(MAKE_DIRECTORY ${package}/dask)
foreach(source IN LISTS sources)
    file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/${source} ${CMAKE_CURRENT_BINARY_DIR}/${source} SYMBOLIC)
endforeach()
install(FILES _tilewright_command.py DESTINATION . COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY tilewright DESTINATION . COMPONENT python EXCLUDE_FROM_ALL PATTERN __pycache__ EXCLUDE)
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)

# Writes tilewright/_core.pyi in the source, which a test holds against the module.
add_custom_target(tilewright_python_stubs
    COMMAND ${CMAKE_COMMAND} -E env PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} ${Python_EXECUTABLE} -m nanobind.stubgen
        --quiet --include-private -m tilewright._core -o ${CMAKE_CURRENT_SOURCE_DIR}/tilewright/_core.pyi
    DEPENDS _core)

set(programs tilewright tilewright-time)
get_property(apps GLOBAL PROPERTY TILEWRIGHT_APPS)
foreach(app IN LISTS apps)
    if(TARGET tilewright-${app})
        list(APPEND programs tilewright-${app})
    endif()
endforeach()
add_custom_target(tilewright_python)
add_dependencies(tilewright_python _core _codecs ${programs})
install(TARGETS _core _codecs DESTINATION tilewright COMPONENT python EXCLUDE_FROM_ALL)
install(TARGETS ${programs} DESTINATION tilewright/bin COMPONENT python EXCLUDE_FROM_ALL)
