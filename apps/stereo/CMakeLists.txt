tilewright_add_app(stereo
    GENERATORS generators/images.cpp generators/outliers.cpp generators/refine.cpp generators/search.cpp
    SOURCES api.cpp canvas.cpp matcher.cpp runs.cpp scene.cpp search.cpp tiling.cpp vertical.cpp)
foreach(type uint8 uint16 float32)
    tilewright_add_app_stage(stereo prepare_${type} GENERATOR prepare PARAMS tile.type=${type})
endforeach()
tilewright_add_app_stage(stereo search WORK_LIST 48x24 SCHEDULE schedules/search.json)
tilewright_add_app_stage(stereo refine SCHEDULE schedules/refine.json)
foreach(stage halve agreement straighten check cells planes fill describe)
    tilewright_add_app_stage(stereo ${stage})
endforeach()

find_package(GDAL 3 QUIET)
if(NOT GDAL_FOUND)
    message(WARNING "There is no GDAL, so `tilewright stereo` is left out. Its library is still built.")
    return()
endif()
tilewright_add_app_command(stereo command/job.cpp command/main.cpp command/sink.cpp command/source.cpp)
target_link_libraries(tilewright-stereo PRIVATE GDAL::GDAL)
