# CMAKE_CXX_FLAGS must hold -fsanitize=fuzzer-no-link, so that the library is instrumented too.
add_executable(rescp_fuzz fuzzer.cpp read_checkpoint.cpp)
target_link_options(rescp_fuzz PRIVATE -fsanitize=fuzzer)
add_executable(rescp_fuzz_seeds seeds.cpp read_checkpoint.cpp)

foreach(target rescp_fuzz rescp_fuzz_seeds)
  rescp_configure(${target})
  target_link_libraries(${target} PRIVATE rescp)
  target_compile_definitions(${target} PRIVATE RESCP_FIXTURES="${rescp_SOURCE_DIR}/tests/fixtures")
endforeach()
