include(${rescp_SOURCE_DIR}/cmake/Compiler.cmake)

if(NOT TARGET Eigen3::Eigen)
  # The suffix finds the copy that pip installs as a build requirement.
  find_package(Eigen3 CONFIG REQUIRED PATH_SUFFIXES cmeel.prefix/share/eigen3/cmake)
endif()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/kernels\\.cpp$")  # compiled below, once for each instruction set
add_library(rescp STATIC ${sources})
rescp_configure(rescp)
rescp_compile_together(rescp auto_rescp src/methods/auto_rescp/*.cpp)
rescp_compile_together(rescp clock src/engine/clock*.cpp src/drivers/model.cpp)
rescp_compile_together(rescp c_api src/c_api/*.cpp)
rescp_compile_together(rescp format1 src/checkpoint/format1/*.cpp)
target_include_directories(rescp PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
# Headers only, so that the installed package does not depend on Eigen.
target_include_directories(rescp SYSTEM PRIVATE
  $<TARGET_PROPERTY:Eigen3::Eigen,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(rescp PRIVATE
  EIGEN_MPL2_ONLY
  RESCP_VERSION="${rescp_VERSION}"
  RESCP_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

if(RESCP_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
  if(OpenMP_CXX_FOUND)
    target_link_libraries(rescp PRIVATE OpenMP::OpenMP_CXX)
    set(RESCP_LINKS_OPENMP ON PARENT_SCOPE)
  endif()
endif()

set(objects $<TARGET_OBJECTS:rescp>)
function(rescp_add_kernels isa)
  rescp_kernel_objects(rescp_kernels_${isa} ${isa} ${ARGN})
  target_sources(rescp PRIVATE $<TARGET_OBJECTS:rescp_kernels_${isa}>)
  set(objects ${objects} $<TARGET_OBJECTS:rescp_kernels_${isa}> PARENT_SCOPE)
endfunction()

rescp_add_kernels(baseline)
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ cstddef RESCP_X86)
if(RESCP_X86)
  rescp_add_kernels(avx2 -mavx2 -mfma)
  rescp_add_kernels(avx512 -mfma -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  target_compile_definitions(rescp PRIVATE RESCP_X86_KERNELS)
endif()

# The tests and the Python module reach past the public API, so they always link the static library.
if(BUILD_SHARED_LIBS)
  include(${rescp_SOURCE_DIR}/cmake/SharedLibrary.cmake)
  add_library(rescp::rescp ALIAS rescp_shared)
else()
  add_library(rescp::rescp ALIAS rescp)
endif()

if(RESCP_PYTHON)
  find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
  find_package(pybind11 CONFIG REQUIRED)
  file(GLOB bindings CONFIGURE_DEPENDS bindings/*.cpp)
  pybind11_add_module(_core NO_EXTRAS ${bindings})
  rescp_configure(_core)
  rescp_compile_together(_core module
    bindings/compiled.cpp bindings/gil.cpp bindings/module.cpp bindings/numbers.cpp)
  target_link_libraries(_core PRIVATE rescp)
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL ELF)
    # So that its copy of the core cannot be mixed up with a shared library in the same process.
    target_link_options(_core PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic-functions)
  endif()
  set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${rescp_BINARY_DIR})
  install(TARGETS _core DESTINATION rescp COMPONENT python)
endif()
