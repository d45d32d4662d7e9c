pkg_check_modules(VIPS REQUIRED IMPORTED_TARGET GLOBAL vips-cpp>=8.14 libtiff-4)

add_library(tilewright_pictures STATIC netpbm.cpp plain_tiff.cpp read.cpp vips.cpp write.cpp)
target_link_libraries(tilewright_pictures PUBLIC tilewright_base PRIVATE PkgConfig::VIPS fmt::fmt)
