set(sources
    buffers.c byte_order.c launch_orders.c orders.c regions.c search.c task.c tile.c transfers.c hook.cpp)
set(options -O2 "$<$<COMPILE_LANGUAGE:C>:-std=c99;-pedantic>" "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")

# For our own programs.
add_library(tilewright_spu_host STATIC ${sources})
target_compile_options(tilewright_spu_host PRIVATE ${options})
target_link_libraries(tilewright_spu_host PUBLIC tilewright_runtime tilewright_spu_simulator)

# For users' libraries, and so never sanitized.
add_library(tilewright_shipped_spu_host STATIC ${sources})
target_compile_options(tilewright_shipped_spu_host PRIVATE ${options} -U_GLIBCXX_ASSERTIONS)
tilewright_ship(tilewright_shipped_spu_host)
