tilewright_add_app(segment
    GENERATORS edge_generators.cpp front_generators.cpp
    SOURCES api.cpp edges.cpp evolve.cpp grid.cpp sleep.cpp start.cpp volume.cpp)

# The windows are the blocks of field.h.
set(block_2 16x16x1)
set(block_3 16x8x4)
function(add_front_stages suffix axes type)
    set(params PARAMS axes=${axes} volume.type=${type})
    tilewright_add_app_stage(segment step_${suffix} GENERATOR step ${params} WORK_LIST ${block_${axes}} SCHEDULE step.json)
    tilewright_add_app_stage(segment survey_${suffix} GENERATOR survey ${params} WORK_LIST 16x3x1)
endfunction()
add_front_stages(2d 2 float32)
add_front_stages(3d 3 float32)
add_front_stages(3d_i16 3 int16)
foreach(axes 2 3)
    tilewright_add_app_stage(segment energy_${axes}d GENERATOR energy PARAMS axes=${axes} WORK_LIST 16x1x1)
    foreach(name diffuse edge_speed)
        tilewright_add_app_stage(segment ${name}_${axes}d GENERATOR ${name} PARAMS axes=${axes} WORK_LIST ${block_${axes}})
    endforeach()
endforeach()

# Debian's GDCM remarks on each of its programs that is not installed.
set(CMAKE_MESSAGE_LOG_LEVEL WARNING)
find_package(ITK 5.2 QUIET COMPONENTS ITKIOGDCM ITKIOMeta ITKIONIFTI ITKIONRRD ITKIOPNG)
if(NOT ITK_FOUND)
    message(WARNING "There is no ITK, so `tilewright segment` is left out. Its library is still built.")
    return()
endif()
add_library(tilewright_itk INTERFACE)
target_include_directories(tilewright_itk SYSTEM INTERFACE ${ITK_INCLUDE_DIRS})
target_link_libraries(tilewright_itk INTERFACE ${ITK_LIBRARIES})
target_compile_options(tilewright_itk INTERFACE "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/command/itk_compiler.h")
target_link_options(tilewright_itk INTERFACE LINKER:--as-needed)

add_library(tilewright_volume_files STATIC command/mending.cpp command/read_volume.cpp command/write_volume.cpp)
target_compile_options(tilewright_volume_files PRIVATE -O1)
target_include_directories(tilewright_volume_files PUBLIC ${PROJECT_SOURCE_DIR}/library)
target_link_libraries(tilewright_volume_files PUBLIC tilewright_front tilewright_itk PRIVATE PkgConfig::GLIB gdcmCommon)

tilewright_add_app_command(segment command/job.cpp command/main.cpp command/preview.cpp)
target_link_libraries(tilewright-segment PRIVATE tilewright_volume_files)
