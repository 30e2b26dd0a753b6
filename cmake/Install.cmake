# What `cmake --install` writes: the libraries, their public headers, the program, and the package
# that find_package(maskwright) reads.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

option(MASKWRIGHT_BUNDLE_SIMDJSON "Install a copy of the shared simdjson for libmaskwright.so" OFF)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/maskwright")

# maskwright_install(<component> <library>...)
function(maskwright_install component)
  foreach(name IN LISTS ARGN)
    set_target_properties(maskwright_${name} PROPERTIES EXPORT_NAME ${name})
    install(TARGETS maskwright_${name} EXPORT ${component}
            INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
    get_target_property(folder maskwright_${name} SOURCE_DIR)
    if(EXISTS "${folder}/include")
      install(DIRECTORY "${folder}/include/" TYPE INCLUDE)
    endif()
  endforeach()
  install(EXPORT ${component} NAMESPACE maskwright:: DESTINATION "${package_folder}"
          FILE maskwright-${component}.cmake)
endfunction()

maskwright_install(c c)
if(MASKWRIGHT_BUNDLE_SIMDJSON) # Its only other outside library is zlib, which every system has.
  install(IMPORTED_RUNTIME_ARTIFACTS simdjson::simdjson
          LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/maskwright")
  set_target_properties(maskwright_c PROPERTIES INSTALL_RPATH "$ORIGIN/maskwright")
else()
  set_target_properties(maskwright_c PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
if(MASKWRIGHT_HAS_CUDA)
  maskwright_install(engine grammar readers cuda kernels fsm engine)
else()
  maskwright_install(engine grammar readers kernels fsm engine)
endif()
if(MASKWRIGHT_SERVER)
  maskwright_install(model gguf model)
  set_target_properties(maskwright PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS maskwright)
endif()

set(dependency_prefixes ${llama_ROOT} ${CMAKE_PREFIX_PATH})
configure_file(cmake/maskwright-config.cmake.in maskwright-config.cmake @ONLY)
write_basic_package_version_file(maskwright-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/maskwright-config.cmake"
              "${PROJECT_BINARY_DIR}/maskwright-config-version.cmake"
        DESTINATION "${package_folder}")
