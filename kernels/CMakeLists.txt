maskwright_library(kernels SOURCES apply_mask.cpp batch_masker.cpp)
