# Seeded generators, which the tests of fsm/ and engine/ use too.
maskwright_library(random_schemas
  SOURCES random.cpp random_form.cpp random_grammar.cpp random_schema.cpp random_tag.cpp
  PUBLIC maskwright::grammar)
target_compile_options(maskwright_random_schemas PRIVATE -O0)

maskwright_test(grammar SOURCES regex_test.cpp LINK maskwright::random_schemas re2::re2)
maskwright_test(notations SOURCES notations_test.cpp LINK maskwright::validator)
