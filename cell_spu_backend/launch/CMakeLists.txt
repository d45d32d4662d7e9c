# The launcher for a real Cell, where libspe2 is installed. trace.c is built with the simulator.
find_path(SPE2_INCLUDE_DIR libspe2.h)
find_library(SPE2_LIBRARY spe2)
if(SPE2_INCLUDE_DIR AND SPE2_LIBRARY)
    add_library(tilewright_spu_libspe2 STATIC libspe2.c)
    target_include_directories(tilewright_spu_libspe2 PRIVATE ${SPE2_INCLUDE_DIR})
    target_link_libraries(tilewright_spu_libspe2 PUBLIC tilewright_base ${SPE2_LIBRARY} pthread)
endif()
