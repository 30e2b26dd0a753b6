maskwright_test(kernels SOURCES apply_mask_test.cpp LINK maskwright::kernels)

if(MASKWRIGHT_HAS_CUDA)
  target_sources(kernels_test PRIVATE cuda/device_test.cpp)
  target_link_libraries(kernels_test PRIVATE CUDA::cudart_static)
endif()
