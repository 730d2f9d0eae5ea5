# Installs the library and its headers, with files for find_package and pkg-config. The result can be moved.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS isle_lan EXPORT isle_lan
  ARCHIVE DESTINATION "${CMAKE_INSTALL_LIBDIR}"
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(DIRECTORY src/include/ DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/isle_lan")
install(EXPORT isle_lan NAMESPACE isle_lan:: FILE isle_lanConfig.cmake DESTINATION "${package_folder}")
# The API only grows.
write_basic_package_version_file(isle_lanConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/isle_lanConfigVersion.cmake" DESTINATION "${package_folder}")

# The library is static, so whoever links it needs the system's libraries too.
get_property(system_libraries TARGET isle_lan PROPERTY LINK_LIBRARIES)
list(TRANSFORM system_libraries PREPEND -l REGEX "^[^/]+$")
list(JOIN system_libraries " " system_libraries)
file(RELATIVE_PATH headers_from_libraries "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(cmake/isle_lan.pc.in isle_lan.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/isle_lan.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
