find_package(doctest 2.4.9 CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(rescp_test_objects OBJECT ${sources} ../fuzz/read_checkpoint.cpp)
rescp_configure(rescp_test_objects)
target_link_libraries(rescp_test_objects PUBLIC rescp doctest::doctest Threads::Threads)
target_compile_definitions(rescp_test_objects PRIVATE
  RESCP_FIXTURES="${rescp_SOURCE_DIR}/tests/fixtures")

# These only make calls, and optimising them takes far longer than running them.
if(NOT MSVC)
  set_source_files_properties(c_api.cpp hot_path.cpp PROPERTIES COMPILE_OPTIONS -O0)
endif()

add_executable(rescp_tests)
target_link_libraries(rescp_tests PRIVATE rescp_test_objects)

function(rescp_add_test name program isa)
  add_test(NAME ${name} COMMAND ${program})
  # 77: this CPU lacks the instruction set.
  set_tests_properties(${name} PROPERTIES ENVIRONMENT RESCP_ISA=${isa} SKIP_RETURN_CODE 77)
endfunction()

rescp_add_test(baseline rescp_tests baseline)
if(RESCP_X86)
  rescp_add_test(avx2 rescp_tests avx2)
  rescp_add_test(avx512 rescp_tests avx512)

  # The AVX-512 kernels on any CPU. Linked ahead of the library, they replace its baseline ones.
  find_path(RESCP_SIMDE simde/x86/avx512.h DOC "The folder that holds SIMDe's headers")
  if(RESCP_SIMDE)
    rescp_kernel_objects(rescp_emulated_kernels baseline
      -Wno-psabi -Wno-pass-failed -include${CMAKE_CURRENT_SOURCE_DIR}/emulate_avx512.hpp)
    target_include_directories(rescp_emulated_kernels SYSTEM PRIVATE ${RESCP_SIMDE})
    add_executable(rescp_emulated_tests)
    target_link_libraries(rescp_emulated_tests PRIVATE rescp_emulated_kernels rescp_test_objects)
    rescp_add_test(emulated_avx512 rescp_emulated_tests baseline)
  endif()
endif()
