# `cmake -S kernels` builds this folder alone, with no library but CUDA's.
if(CMAKE_SOURCE_DIR STREQUAL CMAKE_CURRENT_SOURCE_DIR)
  cmake_minimum_required(VERSION 3.22)
  project(maskwright_kernels LANGUAGES CXX)
  include(../cmake/Toolchain.cmake)
  include(../cmake/Cuda.cmake)
  include(../cmake/Targets.cmake)
endif()

maskwright_library(kernels
  SOURCES cpu/apply.cpp cpu/cpu_kernels.cpp cpu/cpu_sampler.cpp cpu/sample.cpp
          draw.cpp mask_pool.cpp recipe.cpp)
# A fused multiply-add rounds differently, so processors would disagree about a seed's tokens.
# Vectors pass only between inlined functions, where no calling convention applies.
target_compile_options(maskwright_kernels PRIVATE -ffp-contract=off -Wno-psabi)
# Plain loops are vectorised only at this level.
set_source_files_properties(cpu/sample.cpp recipe.cpp PROPERTIES COMPILE_OPTIONS -O3)

if(MASKWRIGHT_HAS_CUDA)
  # Device code is C++17, in a target of its own: CMake before 3.25.2 cannot ask nvcc for C++20.
  add_library(maskwright_cuda STATIC cuda/apply.cu cuda/draw.cu cuda/expand.cu cuda/sample.cu
              cuda/survey.cu)
  target_include_directories(maskwright_cuda PRIVATE "${MASKWRIGHT_ROOT}")
  target_compile_options(maskwright_cuda PRIVATE --fmad=false -Xcompiler=-Wall,-Wextra
                         -Xptxas=--warn-on-spills,--warn-on-local-memory-usage)
  set_target_properties(maskwright_cuda PROPERTIES CUDA_STANDARD 17 POSITION_INDEPENDENT_CODE ON)

  # The static runtime looks for the driver on first use, so programs start without one.
  target_sources(maskwright_kernels PRIVATE cuda/cuda_sampler.cpp cuda/runtime.cpp)
  target_link_libraries(maskwright_kernels PRIVATE maskwright_cuda CUDA::cudart_static)
else()
  target_sources(maskwright_kernels PRIVATE no_device.cpp)
endif()
