# The target `bench` builds the programs below.
add_custom_target(bench)

maskwright_program(engine_bench
  SOURCES engine/corpus_cases.cpp engine/heap.cpp engine/main.cpp engine/scaling_cases.cpp
          engine/workload.cpp
  LINK maskwright::conformance benchmark::benchmark)
add_dependencies(bench engine_bench)
