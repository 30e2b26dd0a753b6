# libmaskwright.so, linked as maskwright::c. It exports the C functions and nothing else.
add_library(maskwright_c SHARED c_api.cpp)
add_library(maskwright::c ALIAS maskwright_c)
maskwright_defaults(maskwright_c)
target_compile_definitions(maskwright_c PRIVATE MASKWRIGHT_VERSION="${PROJECT_VERSION}")
target_include_directories(maskwright_c PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")
target_link_libraries(maskwright_c PRIVATE maskwright::engine maskwright::kernels)
target_link_options(maskwright_c PRIVATE
                    "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(maskwright_c PROPERTIES OUTPUT_NAME maskwright VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR} INTERFACE_COMPILE_FEATURES c_std_99)
