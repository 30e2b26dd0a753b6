# Finds the libraries for `pip install`, which gets here without ./run, and fills the package.

option(MASKWRIGHT_LICENCES "Put the licences of the outside code in the wheel" OFF)

# Sets MASKWRIGHT_FETCHED to a prefix with all of them, if the system lacks any.
foreach(header CLI/CLI.hpp nlohmann/json.hpp re2/re2.h simdjson.h unicode/uchar.h yaml.h zlib.h)
  unset(folder)
  find_path(folder ${header} NO_CACHE)
  if(NOT folder)
    execute_process(COMMAND bash "${MASKWRIGHT_ROOT}/scripts/package-prefix"
                    OUTPUT_VARIABLE MASKWRIGHT_FETCHED OUTPUT_STRIP_TRAILING_WHITESPACE
                    COMMAND_ERROR_IS_FATAL ANY)
    file(REAL_PATH "${MASKWRIGHT_FETCHED}" MASKWRIGHT_FETCHED)
    list(PREPEND CMAKE_PREFIX_PATH "${MASKWRIGHT_FETCHED}")
    # Unlike the default RUNPATH, an RPATH also finds the libraries that those libraries need.
    add_link_options(LINKER:--disable-new-dtags)
    break()
  endif()
endforeach()

# Copies them now, so that a missing one is noticed before the build. zlib is not bundled.
function(maskwright_package_licences)
  set(libraries "cli11=${CLI11_DIR}" "icu=${ICU_INCLUDE_DIR}" "libyaml=${LIBYAML_LIBRARY}"
                "nanobind=${nanobind_DIR}" "nlohmann-json=${nlohmann_json_DIR}"
                "simdjson=${simdjson_DIR}" "jsonschema-specifications=${nanobind_DIR}") # pip's too.
  if(re2_FOUND)
    list(APPEND libraries "re2=${re2_DIR}")
  else()
    list(APPEND libraries "re2=${RE2_LIBRARY}")
  endif()
  if(absl_DIR)
    list(APPEND libraries "abseil=${absl_DIR}")
  endif()
  if(CMAKE_MODULE_LINKER_FLAGS MATCHES "-static-libstdc")
    list(APPEND libraries "libstdc++=${CMAKE_CXX_COMPILER}")
  endif()
  if(MASKWRIGHT_HAS_CUDA)
    list(APPEND libraries "cuda-runtime=${CUDA_cudart_static_LIBRARY}")
  endif()
  set(folder "${PROJECT_BINARY_DIR}/licenses")
  file(REMOVE_RECURSE "${folder}")
  execute_process(COMMAND "${Python_EXECUTABLE}" "${MASKWRIGHT_ROOT}/scripts/copy_licences.py"
                          "${folder}" ${libraries} COMMAND_ERROR_IS_FATAL ANY)
  install(DIRECTORY "${folder}" DESTINATION "${SKBUILD_METADATA_DIR}" COMPONENT python EXCLUDE_FROM_ALL)
endfunction()

# maskwright_package(<target>...)
# Installs them in the package, with the fetched libraries that they load, so that it goes on working
# without the cache.
function(maskwright_package)
  set(component COMPONENT python EXCLUDE_FROM_ALL)
  install(TARGETS ${ARGN} RUNTIME_DEPENDENCY_SET loaded DESTINATION maskwright ${component})
  if(MASKWRIGHT_FETCHED)
    set_target_properties(${ARGN} PROPERTIES INSTALL_RPATH "$ORIGIN/_libraries")
    string(REGEX REPLACE "[][+.*?()^$|]" "\\\\\\0" fetched "${MASKWRIGHT_FETCHED}")
    install(RUNTIME_DEPENDENCY_SET loaded DESTINATION maskwright/_libraries ${component}
            PRE_EXCLUDE_REGEXES "^libstdc" "^libgcc_s" # A process has one of each: the system's.
            POST_INCLUDE_REGEXES "^${fetched}/" POST_EXCLUDE_REGEXES ".")
  endif()
  if(MASKWRIGHT_LICENCES)
    maskwright_package_licences()
  endif()
endfunction()
