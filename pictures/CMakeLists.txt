pkg_check_modules(VIPS REQUIRED IMPORTED_TARGET GLOBAL vips-cpp>=8.14)

add_library(tilewright_pictures STATIC read.cpp vips.cpp write.cpp)
target_link_libraries(tilewright_pictures PUBLIC tilewright_base PRIVATE PkgConfig::VIPS fmt::fmt)
