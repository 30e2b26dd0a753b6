find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_core NB_STATIC NOMINSIZE NB_SUPPRESS_WARNINGS arrays.cpp module.cpp)
maskwright_defaults(_core)
target_compile_definitions(_core PRIVATE MASKWRIGHT_VERSION="${PROJECT_VERSION}")
target_link_libraries(_core PRIVATE maskwright::engine maskwright::kernels Python::NumPy)
set_target_properties(_core nanobind-static PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(python DEPENDS _core)
install(TARGETS _core LIBRARY DESTINATION maskwright COMPONENT python)

# With the extension beside links to the sources, PYTHONPATH=build/python needs no install.
set(package "${CMAKE_CURRENT_BINARY_DIR}/maskwright")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${package}")
file(MAKE_DIRECTORY "${package}")
foreach(file __init__.py _compiler.py _core.pyi _errors.py py.typed)
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/maskwright/${file}" "${package}/${file}" SYMBOLIC)
endforeach()
