# What `cmake --install` puts in place: the operator library, the command line, and the compiler for generators.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tilewright)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Tilewright)
set(generated ${TILEWRIGHT_LIBRARY_DIR})

install(FILES ${generated}/libtilewright.a DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${generated}/tilewright_operators.h DESTINATION ${headers})
install(DIRECTORY library/tilewright/ DESTINATION ${headers})
install(DIRECTORY runtime generators DESTINATION ${headers} FILES_MATCHING PATTERN *.h)

# The program keeps the path of the libHalide that it was built with.
set_target_properties(tilewright PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON INSTALL_RPATH $<TARGET_FILE_DIR:Halide::Halide>)
install(TARGETS tilewright tilewright-time)
set(compiler_parts generator tools front compiler files spu spu_isa spu_host spu_simulator schedules generators runtime)
list(TRANSFORM compiler_parts PREPEND tilewright_)
install(TARGETS ${compiler_parts} ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR}/tilewright)

configure_package_config_file(cmake/TilewrightConfig.cmake.in TilewrightConfig.cmake INSTALL_DESTINATION ${package}
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(TilewrightConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TilewrightConfig.cmake ${PROJECT_BINARY_DIR}/TilewrightConfigVersion.cmake
    cmake/TilewrightPipelines.cmake DESTINATION ${package})
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
