# kernel_cases has the table of cases, and cuda_processor runs them on a real device.
add_library(kernel_cases STATIC "${CMAKE_CURRENT_LIST_DIR}/cases.cpp"
            "${CMAKE_CURRENT_LIST_DIR}/reference.cpp")
maskwright_defaults(kernel_cases)
target_compile_options(kernel_cases PRIVATE -O1 -ffp-contract=off)

if(MASKWRIGHT_HAS_CUDA)
  add_library(cuda_processor STATIC "${CMAKE_CURRENT_LIST_DIR}/cuda/cuda_processor.cpp")
  target_link_libraries(cuda_processor PRIVATE CUDA::cudart_static)
else()
  add_library(cuda_processor STATIC "${CMAKE_CURRENT_LIST_DIR}/no_device.cpp")
endif()
maskwright_defaults(cuda_processor)
target_link_libraries(cuda_processor PUBLIC kernel_cases maskwright::kernels)
