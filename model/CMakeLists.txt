maskwright_library(gguf SOURCES gguf/writer.cpp PRIVATE maskwright::grammar llama)
