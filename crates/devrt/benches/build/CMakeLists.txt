# Runs LLVM 19's own recipe for its device runtime, and nothing else of its `offload` project:
# configuring all of that would take CMake longer and build no more.
cmake_minimum_required(VERSION 3.20)
project(devicertl CXX)

set(LLVM_DIR "${LLVM_TOOLS_BINARY_DIR}")
set(LIBOMPTARGET_LLVM_INCLUDE_DIRS "${LLVM_SOURCE}/llvm/include")
set(LIBOMPTARGET_LIBRARY_DIR "${CMAKE_BINARY_DIR}")
set(OFFLOAD_INSTALL_LIBDIR lib)
add_subdirectory("${LLVM_SOURCE}/offload/DeviceRTL" DeviceRTL)
