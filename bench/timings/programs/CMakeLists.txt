cmake_minimum_required(VERSION 3.21)
project(rescp_bench LANGUAGES CXX)

add_subdirectory(../../.. rescp)
foreach(program ticks c_ticks kernels)
  add_executable(${program} ${program}.cpp)
  target_link_libraries(${program} PRIVATE rescp::rescp)
endforeach()

# The loops that find this machine's limits use all that it has.
target_include_directories(kernels PRIVATE ${rescp_SOURCE_DIR}/cpp/src)
target_compile_options(kernels PRIVATE -march=native -ffp-contract=fast)
target_compile_definitions(kernels PRIVATE RESCP_ISA=native)
