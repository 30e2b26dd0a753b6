# Every outside library, by the target that folders link.

# `pip install` gets here without ./run, so fetch what the library needs if the system lacks it.
if(SKBUILD)
  find_path(json_header nlohmann/json.hpp NO_CACHE)
  find_path(icu_header unicode/uchar.h NO_CACHE)
  if(NOT json_header OR NOT icu_header)
    execute_process(COMMAND bash "${MASKWRIGHT_ROOT}/scripts/core-prefix" OUTPUT_VARIABLE prefix
                    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
    list(PREPEND CMAKE_PREFIX_PATH "${prefix}")
  endif()
endif()

find_package(Threads REQUIRED)            # Threads::Threads
find_package(nlohmann_json 3.11 REQUIRED) # nlohmann_json::nlohmann_json
find_package(ICU REQUIRED COMPONENTS uc)  # ICU::uc, for model/ and for generating tables
find_package(simdjson CONFIG REQUIRED)    # simdjson::simdjson
find_package(ZLIB REQUIRED)               # ZLIB::ZLIB

if(MASKWRIGHT_SERVER)
  find_package(llama REQUIRED) # llama
  find_package(CURL REQUIRED)  # CURL::libcurl
  find_package(CLI11 REQUIRED) # CLI11::CLI11
  find_package(OpenSSL REQUIRED COMPONENTS Crypto) # OpenSSL::Crypto; conda's comes with libcurl

  # httplib::httplib. Its own CMake package would force OpenSSL and zstd on us.
  find_path(HTTPLIB_INCLUDE_DIR httplib.h HINTS "${LLAMA_INCLUDE_DIR}" REQUIRED)
  add_library(httplib::httplib INTERFACE IMPORTED)
  target_include_directories(httplib::httplib INTERFACE "${HTTPLIB_INCLUDE_DIR}")
  target_link_libraries(httplib::httplib INTERFACE Threads::Threads)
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

if(MASKWRIGHT_SERVER OR MASKWRIGHT_TESTS OR MASKWRIGHT_BENCH) # For conformance/.
  find_package(re2 CONFIG QUIET) # re2::re2
  if(NOT re2_FOUND)              # Debian's has no CMake package.
    find_package(PkgConfig REQUIRED)
    pkg_check_modules(RE2 REQUIRED IMPORTED_TARGET GLOBAL re2)
    add_library(re2::re2 ALIAS PkgConfig::RE2)
  endif()

  # libyaml::libyaml, which has no CMake package.
  find_path(LIBYAML_INCLUDE_DIR yaml.h HINTS "${libyaml_ROOT}/include" REQUIRED)
  find_library(LIBYAML_LIBRARY yaml HINTS "${libyaml_ROOT}/lib" REQUIRED)
  add_library(libyaml::libyaml INTERFACE IMPORTED)
  target_include_directories(libyaml::libyaml INTERFACE "${LIBYAML_INCLUDE_DIR}")
  target_link_libraries(libyaml::libyaml INTERFACE "${LIBYAML_LIBRARY}")
endif()
