if(NOT CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang")
  message(FATAL_ERROR "rescp's kernels need GCC or Clang; with Visual Studio, pass -T ClangCL")
endif()

# Adds GCC-style flags, which clang-cl takes behind a prefix.
function(rescp_add_flags target)
  set(flags ${ARGN})
  if(MSVC)
    list(TRANSFORM flags PREPEND /clang:)
  endif()
  target_compile_options(${target} PRIVATE ${flags})
endfunction()

function(rescp_configure target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE ${rescp_SOURCE_DIR}/cpp/src)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden CXX_EXTENSIONS OFF)
  # A parent project's -ffast-math would break NaN checks. Contraction would let `run` and the
  # tick loop round differently. Two loads joined into one wait for the stores that fed them.
  rescp_add_flags(${target} -Wall -Wextra -Wpedantic -fno-fast-math -fno-math-errno
    -ffp-contract=off -fno-tree-slp-vectorize)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # Exported functions may then be inlined into each other, as Clang does anyway.
    rescp_add_flags(${target} -fno-semantic-interposition)
  endif()
  if(RESCP_WERROR)
    rescp_add_flags(${target} -Werror)
  endif()
endfunction()

# Compiles the files that match the patterns as one, where their headers take most of their time.
function(rescp_compile_together target group)
  file(GLOB files ${ARGN})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  set_source_files_properties(${files} PROPERTIES UNITY_GROUP ${group})
endfunction()

# Compiles the kernels into the namespace `isa`, with any further arguments as flags.
function(rescp_kernel_objects target isa)
  add_library(${target} OBJECT ${rescp_SOURCE_DIR}/cpp/src/kernels/kernels.cpp)
  rescp_configure(${target})
  rescp_add_flags(${target} -O3 -ffp-contract=fast ${ARGN})
  target_compile_definitions(${target} PRIVATE RESCP_ISA=${isa})
endfunction()
