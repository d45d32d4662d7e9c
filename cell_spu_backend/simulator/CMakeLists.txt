set(sources
    addresses.cpp bus.cpp channels.cpp complete.cpp decoded.cpp floats.cpp integers.cpp issue.cpp loader.cpp
    local_store.cpp machine.cpp permutes.cpp pipeline.cpp simulate.cpp watchdog.cpp ../launch/trace.c)
# As in runtime/, these keep libstdc++ out. -frounding-math stops GCC from moving a negation across a rounding.
set(options -O2 -ffp-contract=off -frounding-math -U_GLIBCXX_ASSERTIONS
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti;-fno-threadsafe-statics>")

# For our own programs.
add_library(tilewright_spu_simulator STATIC ${sources})
target_compile_options(tilewright_spu_simulator PRIVATE ${options})
target_link_libraries(tilewright_spu_simulator PUBLIC tilewright_base m)

# For users' libraries, and so never sanitized.
add_library(tilewright_shipped_spu_simulator STATIC ${sources})
target_compile_options(tilewright_shipped_spu_simulator PRIVATE ${options})
tilewright_ship(tilewright_shipped_spu_simulator)
