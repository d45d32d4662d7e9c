# What `cmake --install` and CPack put in place: the libraries, the command line, and the compiler for generators.
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(headers ${CMAKE_INSTALL_INCLUDEDIR}/tilewright)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/Tilewright)
set(generated ${TILEWRIGHT_LIBRARY_DIR})

install(FILES ${generated}/libtilewright.a DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${generated}/tilewright_operators.h DESTINATION ${headers})
install(DIRECTORY library/tilewright/ DESTINATION ${headers})
install(DIRECTORY runtime generators DESTINATION ${headers} FILES_MATCHING PATTERN *.h)

# No distribution has this Halide, so the program brings it, with the autoschedulers that `tune` starts from.
set(private ${CMAKE_INSTALL_LIBDIR}/tilewright)
set(halide $<TARGET_FILE_DIR:Halide::Halide>)
install(IMPORTED_RUNTIME_ARTIFACTS Halide::Halide LIBRARY DESTINATION ${private})
foreach(autoscheduler adams2019 anderson2021 mullapudi2016)
    install(FILES ${halide}/libautoschedule_${autoscheduler}.so DESTINATION ${private} OPTIONAL)
endforeach()
install(FILES ${halide}/../share/doc/Halide/LICENSE.txt DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME LICENSE.Halide OPTIONAL)
file(RELATIVE_PATH from_programs ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/tilewright)
set_property(TARGET tilewright APPEND PROPERTY INSTALL_RPATH $ORIGIN/${from_programs})
install(TARGETS tilewright tilewright-time)
set(compiler_parts generator tools front compiler files spu spu_isa spu_host spu_simulator schedules generators runtime)
list(TRANSFORM compiler_parts PREPEND tilewright_)
install(TARGETS ${compiler_parts} tilewright_apps ARCHIVE DESTINATION ${private})

get_property(apps GLOBAL PROPERTY TILEWRIGHT_APPS)
foreach(app IN LISTS apps)
    install(TARGETS tilewright_${app} ARCHIVE DESTINATION ${private})
    get_target_property(stages tilewright_${app} TILEWRIGHT_STAGES)
    install(FILES ${stages} DESTINATION ${private}/${app})
endforeach()

configure_package_config_file(cmake/TilewrightConfig.cmake.in TilewrightConfig.cmake INSTALL_DESTINATION ${package}
    PATH_VARS CMAKE_INSTALL_BINDIR CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(TilewrightConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/TilewrightConfig.cmake ${PROJECT_BINARY_DIR}/TilewrightConfigVersion.cmake
    cmake/TilewrightPipelines.cmake DESTINATION ${package})
install(FILES CHANGELOG.md LICENSE README.md DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(DIRECTORY docs examples DESTINATION ${CMAKE_INSTALL_DOCDIR})

if(PROJECT_IS_TOP_LEVEL)
    set(CPACK_GENERATOR TGZ)
    set(CPACK_PACKAGE_FILE_NAME tilewright-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
    set(CPACK_VERBATIM_VARIABLES ON)
    include(CPack)
endif()
