cmake_minimum_required(VERSION 3.22)
project(maskwright VERSION 0.1.0 LANGUAGES CXX)

option(MASKWRIGHT_SERVER "Build the model runtime, the server and the command line"
       ${PROJECT_IS_TOP_LEVEL})
option(MASKWRIGHT_TESTS "Define the tests, which the target `tests` builds" OFF)
option(MASKWRIGHT_PYTHON "Define the Python extension, which the target `python` builds" OFF)
option(MASKWRIGHT_BENCH "Define the benchmarks, which the target `bench` builds" OFF)

include(cmake/Toolchain.cmake)
include(cmake/Cuda.cmake)
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Metaschemas.cmake)

# Each folder uses only those before it.
set(folders grammar kernels fsm engine)
if(MASKWRIGHT_SERVER)
  list(APPEND folders model server cli examples)
endif()
if(MASKWRIGHT_PYTHON)
  list(APPEND folders python)
endif()
foreach(folder IN LISTS folders)
  add_subdirectory(${folder})
endforeach()

if(MASKWRIGHT_TESTS)
  enable_testing()
  add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
if(MASKWRIGHT_BENCH)
  add_subdirectory(bench EXCLUDE_FROM_ALL)
endif()
