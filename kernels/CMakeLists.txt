# `cmake -S kernels` builds this folder alone, with no library but CUDA's.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(maskwright_kernels LANGUAGES CXX)
  include(../cmake/Toolchain.cmake)
  include(../cmake/Cuda.cmake)
  include(../cmake/Targets.cmake)
endif()

maskwright_library(kernels SOURCES apply_mask.cpp batch_masker.cpp)

if(MASKWRIGHT_HAS_CUDA)
  # Device code is C++17, in a target of its own: CMake before 3.25.2 cannot ask nvcc for C++20.
  add_library(maskwright_cuda STATIC cuda/apply_mask.cu)
  target_include_directories(maskwright_cuda PRIVATE "${MASKWRIGHT_ROOT}")
  target_compile_options(maskwright_cuda PRIVATE -Xcompiler=-Wall,-Wextra)
  set_target_properties(maskwright_cuda PROPERTIES CUDA_STANDARD 17 POSITION_INDEPENDENT_CODE ON)

  # The static runtime looks for the driver on first use, so programs start without one.
  target_sources(maskwright_kernels PRIVATE cuda/device_masker.cpp)
  target_link_libraries(maskwright_kernels PRIVATE maskwright_cuda CUDA::cudart_static)
else()
  target_sources(maskwright_kernels PRIVATE no_device.cpp)
endif()
