add_library(tilewright_schedules STATIC
    affine.cpp branches.cpp estimates.cpp graph.cpp inline.cpp interior.cpp ir.cpp patterns.cpp plan.cpp read_graph.cpp
    regions.cpp routine.cpp work_list.cpp
    gpu/accesses.cpp gpu/bit_planes.cpp gpu/block.cpp gpu/items.cpp gpu/kernels.cpp gpu/knobs.cpp gpu/memory.cpp
    gpu/pack_text.cpp gpu/pairs.cpp gpu/planning.cpp gpu/points.cpp gpu/ptx.cpp gpu/routine.cpp gpu/stage.cpp gpu/tile.cpp
    gpu/updates.cpp gpu/words.cpp
    x86/clocks.cpp x86/fold.cpp x86/gathers.cpp x86/group.cpp x86/idioms.cpp x86/items.cpp x86/kernel.cpp
    x86/knobs.cpp x86/lanes.cpp x86/points.cpp x86/registers.cpp x86/rows.cpp x86/storage.cpp x86/tile.cpp
    x86/window.cpp)
tilewright_use_halide(tilewright_schedules)
target_link_libraries(tilewright_schedules PUBLIC tilewright_generators PRIVATE PkgConfig::LZ4)
