# The shared library, linked from the static one's `objects`.

# It rises only if the C ABI breaks, which no release should do.
set(RESCP_ABI_VERSION 1)

add_library(rescp_shared SHARED ${objects})
set_target_properties(rescp_shared PROPERTIES
  LINKER_LANGUAGE CXX OUTPUT_NAME rescp EXPORT_NAME rescp
  SOVERSION ${RESCP_ABI_VERSION} VERSION ${RESCP_ABI_VERSION}.${rescp_VERSION})
target_include_directories(rescp_shared INTERFACE
  $<BUILD_INTERFACE:${rescp_SOURCE_DIR}/cpp/include>)
target_compile_features(rescp_shared INTERFACE cxx_std_20)
if(RESCP_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(rescp_shared PRIVATE OpenMP::OpenMP_CXX)
endif()

if(WIN32)
  target_compile_definitions(rescp PRIVATE RESCP_BUILDS_SHARED)
  # The import library takes the plain name.
  set_target_properties(rescp PROPERTIES OUTPUT_NAME rescp_static)
elseif(APPLE)
  # Mach-O takes at most three numbers.
  set_target_properties(rescp_shared PROPERTIES MACHO_CURRENT_VERSION ${RESCP_ABI_VERSION})
  target_link_options(rescp_shared PRIVATE
    "LINKER:-exported_symbol,_rescp_*" "LINKER:-exported_symbol,__ZN5rescp*"
    "LINKER:-exported_symbol,__ZNK5rescp*")
else()
  configure_file(${rescp_SOURCE_DIR}/cmake/exports.map.in exports.map @ONLY)
  set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
  target_link_options(rescp_shared PRIVATE
    LINKER:--version-script=${exports} LINKER:-Bsymbolic-functions)
  set_target_properties(rescp_shared PROPERTIES LINK_DEPENDS ${exports})
endif()
