# An offloaded program whose test runs with or without a GPU:
#
#   devrt build --clang clang-22 --out runtime
#   CC=clang-22 cmake -S . -B build -DCMAKE_PREFIX_PATH="$PWD/runtime"
#   cmake --build build
#   ctest --test-dir build
cmake_minimum_required(VERSION 3.20)
project(saxpy C)

find_package(devrt REQUIRED)

add_executable(saxpy ../make/saxpy.c)
target_link_libraries(saxpy PRIVATE devrt::offload)

enable_testing()
devrt_add_test(NAME saxpy COMMAND saxpy RUN_OPTIONS --stats saxpy.json)
