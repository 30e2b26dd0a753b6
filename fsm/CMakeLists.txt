maskwright_library(fsm
  SOURCES
    automaton.cpp bounded_mask.cpp cuts.cpp rejection.cpp sequence.cpp vocabulary.cpp witness.cpp
    json/automaton.cpp json/conditions.cpp json/cost_bounds.cpp json/costs.cpp json/costs_keys.cpp
    json/costs_conditions.cpp json/diagnosis.cpp
    json/json_machine.cpp json/json_tokens.cpp json/keys.cpp json/layout.cpp json/lexemes.cpp
    json/lookahead.cpp json/masker.cpp json/position_costs.cpp json/position_store.cpp
    json/seen_texts.cpp json/stepper.cpp json/token_walk.cpp json/unique_items.cpp
    json/unique_search.cpp json/value_exits.cpp
    parser/captures.cpp parser/cores.cpp parser/expression_costs.cpp parser/frames.cpp
    parser/lexer.cpp parser/parser.cpp parser/place_costs.cpp parser/place_masks.cpp
    parser/places.cpp parser/surface_masks.cpp parser/token_scans.cpp
    rules/automaton.cpp rules/diagnosis.cpp rules/first_bytes.cpp rules/item_costs.cpp
    rules/recogniser.cpp rules/rule_costs.cpp rules/rules_machine.cpp rules/rules_masker.cpp
    rules/spans.cpp rules/trail.cpp
    text/completions.cpp text/marker_index.cpp text/literal_masks.cpp text/mask_caches.cpp text/pattern_costs.cpp
    text/pattern_masks.cpp text/pattern_tokens.cpp text/reach.cpp text/strides.cpp
    text/symbol_graph.cpp text/symbol_trie.cpp text/symbols.cpp text/text_tables.cpp
    text/text_tokens.cpp text/wording.cpp
    vocabulary/control_names.cpp vocabulary/fewest_tokens.cpp vocabulary/fork_guard.cpp vocabulary/gguf_file.cpp
    vocabulary/pieces.cpp vocabulary/token_rules.cpp vocabulary/token_texts.cpp
    vocabulary/token_trie.cpp vocabulary/tokenizer_file.cpp vocabulary/unpacked_file.cpp
  PUBLIC maskwright::grammar
  PRIVATE maskwright::kernels maskwright::readers Threads::Threads)
# Loops over masks are vectorised only at this level.
set_source_files_properties(text/pattern_masks.cpp text/reach.cpp text/text_tokens.cpp
                            PROPERTIES COMPILE_OPTIONS -O3)
