# How every folder declares its targets.

cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH MASKWRIGHT_ROOT)

set(MASKWRIGHT_WARNINGS
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wold-style-cast
    -Wnon-virtual-dtor -Woverloaded-virtual -Wimplicit-fallthrough
    -Wno-missing-field-initializers) # Designated initialisers leave fields at their defaults.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
  list(APPEND MASKWRIGHT_WARNINGS -Wno-restrict) # GCC 12 misreports std::string concatenation.
endif()
if(CMAKE_UNITY_BUILD) # These would take a source for a header. clang-tidy still sees each alone.
  list(APPEND MASKWRIGHT_WARNINGS -Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()

# With CMAKE_UNITY_BUILD, the sources that a target has in one folder are compiled as one. Most of a
# small file's time goes on headers and templates, which they then share.
function(maskwright_group_by_folder target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^[^/].*\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "in/${folder}" group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Gives a target the project's language, its warnings, and internal headers as "folder/name.h".
function(maskwright_defaults target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE ${MASKWRIGHT_WARNINGS})
  target_include_directories(${target} PRIVATE "${MASKWRIGHT_ROOT}")
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF UNITY_BUILD_MODE GROUP)
endfunction()

# maskwright_library(<name> SOURCES <file>... [PUBLIC <library>...] [PRIVATE <library>...])
# A static library maskwright_<name>, linked as maskwright::<name>, that exports ./include.
function(maskwright_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set(target maskwright_${name})
  add_library(${target} STATIC ${arg_SOURCES})
  add_library(maskwright::${name} ALIAS ${target})
  maskwright_defaults(${target})
  maskwright_group_by_folder(${target})
  # It is only headers, so those who link the installed libraries do without it.
  list(TRANSFORM arg_PRIVATE REPLACE "^nlohmann_json::.+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  if(EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/include")
    target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
  endif()
  # The Python extension embeds these libraries. Hidden symbols keep their calls direct there.
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

# maskwright_program(<name> SOURCES <file>... [LINK <library>...])
# The program build/<name>.
function(maskwright_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  maskwright_defaults(${name})
  maskwright_group_by_folder(${name})
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  # Libraries from conda need the libstdc++ beside them, which is newer than the compiler's.
  foreach(prefix IN LISTS CMAKE_PREFIX_PATH llama_ROOT)
    if(EXISTS "${prefix}/lib/libstdc++.so")
      target_link_directories(${name} PRIVATE "${prefix}/lib")
    endif()
  endforeach()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
endfunction()

# maskwright_test(<name> SOURCES <file>... [LINK <library>...])
# The GoogleTest program build/<name>_test, which ctest runs from the repository's root.
function(maskwright_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  maskwright_program(${name}_test SOURCES ${arg_SOURCES} LINK ${arg_LINK} GTest::gmock_main)
  # Assertion macros take twice as long to compile at -O2.
  target_compile_options(${name}_test PRIVATE -O1)
  add_test(NAME ${name} COMMAND ${name}_test WORKING_DIRECTORY "${MASKWRIGHT_ROOT}")
endfunction()
