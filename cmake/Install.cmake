# The library, its CMake package and its pkg-config file. A wheel leaves this component out.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/rescp)
configure_package_config_file(cmake/rescpConfig.cmake.in rescpConfig.cmake
  INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(rescpConfigVersion.cmake COMPATIBILITY SameMinorVersion)

set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME rescp)
if(BUILD_SHARED_LIBS)
  set(exported rescp_shared)
  install(TARGETS rescp)
else()
  set(exported rescp)
endif()
install(TARGETS ${exported} EXPORT rescpTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY cpp/include/rescp TYPE INCLUDE)
install(EXPORT rescpTargets NAMESPACE rescp:: DESTINATION ${package_dir})
install(FILES ${rescp_BINARY_DIR}/rescpConfig.cmake ${rescp_BINARY_DIR}/rescpConfigVersion.cmake
  DESTINATION ${package_dir})
install(FILES THIRD_PARTY_NOTICES.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/rescp)

# A C compiler links neither the C++ runtime nor OpenMP's, which the static library needs.
set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|c\\+\\+abi|m)$")
if(RESCP_LINKS_OPENMP)
  list(APPEND runtime ${OpenMP_CXX_LIB_NAMES})
endif()
list(REMOVE_DUPLICATES runtime)
list(TRANSFORM runtime PREPEND -l)
if(BUILD_SHARED_LIBS)
  list(JOIN runtime " " private_runtime)
else()
  list(JOIN runtime " " public_runtime)
endif()

# Relative to the file, so that it holds for any prefix given to `cmake --install`.
file(RELATIVE_PATH prefix_from_pc_dir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pc_dir ${prefix_from_pc_dir})
set(pc_prefix "\${prefix}")
cmake_path(APPEND pc_prefix ${CMAKE_INSTALL_LIBDIR} OUTPUT_VARIABLE pc_libdir)
cmake_path(APPEND pc_prefix ${CMAKE_INSTALL_INCLUDEDIR} OUTPUT_VARIABLE pc_includedir)
configure_file(cmake/rescp.pc.in rescp.pc @ONLY)
install(FILES ${rescp_BINARY_DIR}/rescp.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
