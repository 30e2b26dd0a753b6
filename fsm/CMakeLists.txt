maskwright_library(fsm
  SOURCES
    automaton.cpp cuts.cpp rejection.cpp sequence.cpp witness.cpp
    masks/masker.cpp masks/masker_patterns.cpp masks/masker_walk.cpp masks/pattern_masks.cpp
    masks/reach.cpp masks/symbol_graph.cpp
    stepper/completions.cpp stepper/cost_bounds.cpp stepper/costs.cpp stepper/costs_keys.cpp stepper/pattern_costs.cpp
    stepper/seen_texts.cpp stepper/strides.cpp
    stepper/stepper.cpp stepper/stepper_costs.cpp stepper/stepper_indent.cpp
    stepper/stepper_lexemes.cpp stepper/stepper_unique.cpp
    vocabulary/fewest_tokens.cpp vocabulary/gguf_file.cpp vocabulary/json_tokens.cpp vocabulary/pieces.cpp
    vocabulary/symbols.cpp vocabulary/text_tokens.cpp vocabulary/token_tables.cpp
    vocabulary/token_trie.cpp vocabulary/tokenizer_file.cpp vocabulary/vocabulary.cpp
  PUBLIC maskwright::grammar
  PRIVATE maskwright::kernels)
# Loops over masks are vectorised only at this level.
set_source_files_properties(masks/pattern_masks.cpp masks/reach.cpp
                            vocabulary/text_tokens.cpp PROPERTIES COMPILE_OPTIONS -O3)
