# Links `target` with the OpenCV under `prefix`, or with the system's if that is empty. Debian has OpenCV's CMake
# package only with all of its modules, so this finds just three, and any that follow `prefix`.
function(tilewright_use_opencv target prefix)
    list(PREPEND CMAKE_PREFIX_PATH ${prefix})
    find_path(opencv_headers opencv2/imgproc.hpp PATH_SUFFIXES opencv5 opencv4 REQUIRED NO_CACHE)
    target_include_directories(${target} SYSTEM PRIVATE ${opencv_headers})
    foreach(module core imgproc imgcodecs ${ARGN})
        find_library(library_${module} opencv_${module} REQUIRED NO_CACHE)
        target_link_libraries(${target} PRIVATE ${library_${module}})
    endforeach()
    if(prefix)
        # It brings its own, newer libstdc++, which the linker does not look at.
        target_link_options(${target} PRIVATE LINKER:--allow-shlib-undefined)
    endif()
endfunction()
