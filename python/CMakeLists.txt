find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

set(docstring_sources "${CMAKE_CURRENT_SOURCE_DIR}/write_docstrings.py"
                      "${CMAKE_CURRENT_SOURCE_DIR}/maskwright/_core.pyi")
add_custom_command(OUTPUT docstrings.inc COMMAND Python::Interpreter ${docstring_sources} docstrings.inc
                   DEPENDS ${docstring_sources} VERBATIM)
# With a target of its own, the linter can make the file without building the extension's libraries.
add_custom_target(docstrings DEPENDS docstrings.inc)

# The tests link these objects again, with an emulated device.
nanobind_add_module(_core NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS arrays.cpp module.cpp
                    pickling.cpp resident_masks.cpp rows.cpp sampling.cpp docstrings.inc)
target_include_directories(_core SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
add_dependencies(_core docstrings)
maskwright_defaults(_core)
target_compile_definitions(_core PRIVATE MASKWRIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE maskwright::engine maskwright::kernels Python::NumPy)
set_target_properties(_core nanobind-static PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(python DEPENDS _core)
if(SKBUILD)
  maskwright_package(_core _commands)
else()
  install(TARGETS _core LIBRARY DESTINATION maskwright COMPONENT python EXCLUDE_FROM_ALL)
endif()

# With the extension beside links to the sources, PYTHONPATH=build/python needs no install.
set(package "${CMAKE_CURRENT_BINARY_DIR}/maskwright")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
if(TARGET _commands)
  set_target_properties(_commands PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${package}")
  add_dependencies(python _commands)
endif()
file(MAKE_DIRECTORY "${package}")
file(GLOB files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/maskwright" maskwright/*.py)
foreach(file IN LISTS files ITEMS _core.pyi integrations py.typed)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/maskwright/${file}" "${package}/${file}" SYMBOLIC)
endforeach()
