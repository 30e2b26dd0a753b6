# Build type and compiler cache. A project that embeds this one keeps its own choice of both.
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

# Without a build type, optimise but keep assertions. Release drops them.
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  add_compile_options(-O2)
endif()

set(MASKWRIGHT_SANITIZE "" CACHE STRING "What to give -fsanitize=, such as address,undefined")
if(MASKWRIGHT_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=${MASKWRIGHT_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${MASKWRIGHT_SANITIZE})
endif()

find_program(MASKWRIGHT_CCACHE ccache)
if(MASKWRIGHT_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  # With paths relative to the checkout, several checkouts can share cached objects.
  add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=>")
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" "${MASKWRIGHT_CCACHE}")
  set(CMAKE_CUDA_COMPILER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
