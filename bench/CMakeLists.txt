# The target `bench` builds the programs below.
add_custom_target(bench)

maskwright_program(engine_bench
  SOURCES engine/corpus_cases.cpp engine/heap.cpp engine/main.cpp engine/scaling_cases.cpp
          engine/workload.cpp kernels/upload_cases.cpp
  LINK maskwright::conformance benchmark::benchmark)
add_dependencies(bench engine_bench)
if(MASKWRIGHT_SERVER)
  target_sources(engine_bench PRIVATE kernels/sampling_cases.cpp)
  target_compile_definitions(engine_bench PRIVATE MASKWRIGHT_HAS_LLAMA)
  target_link_libraries(engine_bench PRIVATE llama)
  maskwright_program(record_replay SOURCES gpu/record_replay.cpp
                     LINK maskwright::model maskwright::kernels)
  add_dependencies(bench record_replay)
endif()
target_link_libraries(engine_bench PRIVATE maskwright::kernels)

if(MASKWRIGHT_HAS_CUDA)
  add_subdirectory(gpu)
  add_dependencies(bench run_cases kernel_calls)
endif()

if(TARGET maskwright::random_schemas)
  maskwright_program(print_random_schemas SOURCES limits/random_schemas.cpp LINK maskwright::random_schemas)
  add_dependencies(bench print_random_schemas)
endif()
