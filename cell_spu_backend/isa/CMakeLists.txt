# The assembler. The table and the encoding are headers, which the simulator uses without this library.
add_library(tilewright_spu_isa STATIC assemble.cpp elf.cpp layout.cpp listing.cpp)
target_link_libraries(tilewright_spu_isa PUBLIC tilewright_base fmt::fmt)
