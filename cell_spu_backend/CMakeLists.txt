add_subdirectory(isa)
add_subdirectory(simulator)
add_subdirectory(launch)
add_subdirectory(host)

add_library(tilewright_spu STATIC
    foresee.cpp formula.cpp group.cpp planning.cpp routine.cpp skeleton.cpp staffing.cpp
    emit/access.cpp emit/allocate.cpp emit/carry.cpp emit/dispatcher.cpp emit/flow.cpp emit/kernel.cpp emit/legalise.cpp
    emit/legalise_float.cpp emit/legalise_integer.cpp emit/linearise.cpp emit/lines.cpp emit/prepare.cpp emit/schedule.cpp
    emit/select.cpp emit/vectors.cpp)
tilewright_use_halide(tilewright_spu)
target_link_libraries(tilewright_spu PUBLIC tilewright_schedules tilewright_spu_isa tilewright_spu_host)
