pkg_check_modules(VIPS REQUIRED IMPORTED_TARGET GLOBAL vips-cpp>=8.14 libtiff-4>=4.5)

add_library(tilewright_storage STATIC storage.cpp)
target_link_libraries(tilewright_storage PUBLIC tilewright_base PRIVATE fmt::fmt)

add_library(tilewright_pictures STATIC netpbm.cpp read.cpp tiff.cpp vips.cpp vips_writer.cpp write.cpp)
target_link_libraries(tilewright_pictures PUBLIC tilewright_storage PRIVATE PkgConfig::VIPS fmt::fmt)
