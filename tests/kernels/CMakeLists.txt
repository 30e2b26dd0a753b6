maskwright_test(kernels SOURCES apply_mask_test.cpp LINK maskwright::kernels)
