# A project of its own, for an installed Maskwright:
#   cmake -S examples -B DIR -DCMAKE_PREFIX_PATH=PREFIX && cmake --build DIR
if(NOT CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  maskwright_program(example_extract SOURCES extract.cpp LINK maskwright::model)
  return()
endif()

cmake_minimum_required(VERSION 3.22)
project(maskwright_examples LANGUAGES C CXX)
find_package(maskwright REQUIRED COMPONENTS model)

add_executable(example_extract extract.cpp)
target_link_libraries(example_extract PRIVATE maskwright::model)

add_executable(example_fill_masks fill_masks.c)
target_link_libraries(example_fill_masks PRIVATE maskwright::c)
