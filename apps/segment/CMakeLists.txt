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
