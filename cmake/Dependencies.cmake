# Every outside library, by the target that folders link.

# maskwright_find_library(<name> <header> <library>)
# Defines <name>::<name>, for a library without a CMake package. <name>_ROOT may name its prefix.
function(maskwright_find_library name header library)
  string(TOUPPER ${name} variable)
  find_path(${variable}_INCLUDE_DIR ${header} HINTS ${${name}_ROOT} PATH_SUFFIXES include REQUIRED)
  find_library(${variable}_LIBRARY ${library} HINTS ${${name}_ROOT} PATH_SUFFIXES lib REQUIRED)
  add_library(${name}::${name} INTERFACE IMPORTED)
  target_include_directories(${name}::${name} INTERFACE "${${variable}_INCLUDE_DIR}")
  target_link_libraries(${name}::${name} INTERFACE "${${variable}_LIBRARY}")
endfunction()

find_package(Threads REQUIRED)            # Threads::Threads
find_package(nlohmann_json 3.11 REQUIRED) # nlohmann_json::nlohmann_json
find_package(ICU REQUIRED COMPONENTS uc)  # ICU::uc, for model/ and for generating tables
find_package(simdjson CONFIG REQUIRED)    # simdjson::simdjson
find_package(ZLIB REQUIRED)               # ZLIB::ZLIB

if(MASKWRIGHT_SERVER OR SKBUILD)
  find_package(CLI11 REQUIRED) # CLI11::CLI11
endif()

if(MASKWRIGHT_SERVER)
  find_package(llama REQUIRED) # llama
  if(LLAMA_VERSION VERSION_GREATER_EQUAL 1) # It deprecates the only batch calls that older ones have.
    target_compile_options(llama INTERFACE -Wno-deprecated-declarations)
  endif()
  find_package(CURL REQUIRED)  # CURL::libcurl
  find_package(OpenSSL REQUIRED COMPONENTS Crypto) # OpenSSL::Crypto; conda's comes with libcurl

  # httplib::httplib. Its own CMake package would force OpenSSL and zstd on us.
  find_path(HTTPLIB_INCLUDE_DIR httplib.h HINTS "${LLAMA_INCLUDE_DIR}" REQUIRED)
  add_library(httplib::httplib INTERFACE IMPORTED)
  target_include_directories(httplib::httplib INTERFACE "${HTTPLIB_INCLUDE_DIR}")
  target_link_libraries(httplib::httplib INTERFACE Threads::Threads)
  if(EXISTS "${HTTPLIB_INCLUDE_DIR}/httplib.cpp") # llama.cpp's copy is split in two.
    add_library(httplib_code STATIC "${HTTPLIB_INCLUDE_DIR}/httplib.cpp")
    target_compile_features(httplib_code PRIVATE cxx_std_20)
    target_compile_options(httplib_code PRIVATE -w)
    # The server's settings for it are macros.
    target_compile_definitions(httplib_code PRIVATE $<TARGET_PROPERTY:maskwright_server,COMPILE_DEFINITIONS>)
    target_link_libraries(httplib::httplib INTERFACE httplib_code)
  endif()
endif()

if(MASKWRIGHT_TESTS)
  find_package(GTest CONFIG REQUIRED) # GTest::gmock_main

  # valijson::valijson, without which one test is skipped. Its own CMake package would need Qt.
  find_path(VALIJSON_INCLUDE_DIR valijson/validator.hpp)
  add_library(valijson::valijson INTERFACE IMPORTED)
  target_compile_definitions(valijson::valijson INTERFACE VALIJSON_USE_EXCEPTIONS=1)
  if(VALIJSON_INCLUDE_DIR)
    target_include_directories(valijson::valijson INTERFACE "${VALIJSON_INCLUDE_DIR}")
  endif()
endif()

if(MASKWRIGHT_BENCH)
  find_package(benchmark 1.7 CONFIG REQUIRED) # benchmark::benchmark
endif()

if(MASKWRIGHT_SERVER OR MASKWRIGHT_TESTS OR MASKWRIGHT_BENCH OR SKBUILD) # For conformance/.
  maskwright_find_library(libyaml yaml.h yaml) # libyaml::libyaml

  find_package(re2 CONFIG QUIET) # re2::re2
  if(NOT re2_FOUND)              # Debian's has no CMake package.
    maskwright_find_library(re2 re2/re2.h re2)
    file(STRINGS "${RE2_INCLUDE_DIR}/re2/re2.h" abseil_includes REGEX "^#include \"absl/")
    if(abseil_includes)
      find_package(absl CONFIG REQUIRED)
      target_link_libraries(re2::re2 INTERFACE absl::base absl::strings)
    endif()
  endif()
endif()
