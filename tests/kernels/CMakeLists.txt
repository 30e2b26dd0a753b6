# The cases need no test framework, so bench/gpu builds them too.
include(cases.cmake)

# The kernels' own sources again, CUDA's included, as plain C++ on an emulated device. A program that
# links these objects takes nothing from maskwright::kernels, even if another library asks for it.
get_target_property(sources maskwright_kernels SOURCES)
list(FILTER sources EXCLUDE REGEX "cuda/|no_device")
set(device_sources cuda/apply.cu cuda/cuda_sampler.cpp cuda/draw.cu cuda/expand.cu cuda/runtime.cpp
    cuda/sample.cu cuda/survey.cu)
list(APPEND sources ${device_sources})
list(TRANSFORM sources PREPEND "${MASKWRIGHT_ROOT}/kernels/")
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)

# Not instrumented, since it switches stacks.
add_library(emulated_device STATIC emulation/runtime.cpp emulation/threads.cpp)
maskwright_defaults(emulated_device)
target_include_directories(emulated_device PRIVATE emulation)
target_compile_options(emulated_device PRIVATE -U_FORTIFY_SOURCE)

add_library(emulated_kernels OBJECT ${sources} cuda/cuda_processor.cpp)
maskwright_defaults(emulated_kernels)
target_include_directories(emulated_kernels PRIVATE emulation PUBLIC "${MASKWRIGHT_ROOT}/kernels/include")
target_compile_options(emulated_kernels PRIVATE -O1 -g1 -ffp-contract=off -fno-strict-aliasing
                       -Wno-psabi -Wno-unknown-pragmas)
target_link_libraries(emulated_kernels PUBLIC emulated_device kernel_cases)
set_target_properties(emulated_kernels PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # Lint each file once.

# A fixed address keeps older sanitizers working on kernels that randomise more bits.
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(emulated_kernels PRIVATE ${sanitizers})
target_link_options(emulated_kernels PUBLIC ${sanitizers} -no-pie)

add_library(kernel_tests OBJECT kernels_test.cpp)
maskwright_defaults(kernel_tests)
target_compile_options(kernel_tests PRIVATE -O1 -ffp-contract=off)
target_include_directories(kernel_tests PRIVATE "${MASKWRIGHT_ROOT}/kernels/include")
target_link_libraries(kernel_tests PRIVATE GTest::gmock)

maskwright_test(kernels SOURCES $<TARGET_OBJECTS:kernel_tests> LINK cuda_processor)
maskwright_test(emulated_kernels SOURCES $<TARGET_OBJECTS:kernel_tests> emulation/emulation_test.cpp
                LINK emulated_kernels)
target_include_directories(emulated_kernels_test PRIVATE emulation)

# The Python package on the emulated device, in build/python-emulated, for tests/integrations.
if(TARGET _core)
  list(TRANSFORM device_sources PREPEND "${MASKWRIGHT_ROOT}/kernels/")
  add_library(python_emulated MODULE $<TARGET_OBJECTS:_core> ${device_sources}
              emulation/python_calls.cpp emulation/runtime.cpp emulation/threads.cpp reference.cpp)
  maskwright_defaults(python_emulated)
  target_include_directories(python_emulated PRIVATE emulation)
  target_compile_options(python_emulated PRIVATE -O1 -ffp-contract=off -fno-strict-aliasing
                         -U_FORTIFY_SOURCE -Wno-unknown-pragmas)
  target_link_libraries(python_emulated PRIVATE nanobind-static maskwright::engine maskwright::kernels)
  set(package "${PROJECT_BINARY_DIR}/python-emulated/maskwright")
  set_target_properties(python_emulated PROPERTIES OUTPUT_NAME _core PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY "${package}")
  add_dependencies(python_emulated _core)
  file(MAKE_DIRECTORY "${package}")
  file(GLOB files CONFIGURE_DEPENDS RELATIVE "${MASKWRIGHT_ROOT}/python/maskwright"
       "${MASKWRIGHT_ROOT}/python/maskwright/*.py")
  foreach(file IN LISTS files ITEMS integrations)
    file(CREATE_LINK "${MASKWRIGHT_ROOT}/python/maskwright/${file}" "${package}/${file}" SYMBOLIC)
  endforeach()
endif()
