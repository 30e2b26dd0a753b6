maskwright_program(write_unicode_tables SOURCES regex/write_unicode_tables.cpp LINK ICU::uc)
add_custom_command(OUTPUT unicode_tables.inc COMMAND write_unicode_tables unicode_tables.inc
                   DEPENDS write_unicode_tables VERBATIM)
maskwright_embed_metaschemas(metaschemas.inc)

maskwright_library(grammar
  SOURCES
    base/error.cpp base/limits.cpp base/work_meter.cpp
    cfg/cfg.cpp cfg/char_graph.cpp cfg/expressions.cpp cfg/lazy_rivals.cpp cfg/loops.cpp
    cfg/positions.cpp cfg/regular.cpp cfg/substrings.cpp cfg/terminals.cpp
    json/document.cpp json/encoding.cpp json/prefix.cpp json/slips.cpp json/text.cpp
    lowering/array_automaton.cpp lowering/arrays.cpp lowering/conjunctions.cpp
    lowering/extra_keys.cpp lowering/formulas.cpp lowering/lookalikes.cpp lowering/lowering.cpp
    lowering/objects.cpp lowering/rule_circuit.cpp lowering/rules.cpp lowering/scalars.cpp
    lowering/schema_grammar.cpp lowering/shape.cpp lowering/simplify.cpp lowering/tags.cpp
    lowering/unevaluated.cpp lowering/unwritable.cpp
    notations/field.cpp notations/structural_tag.cpp notations/style_graph.cpp
    notations/styles.cpp notations/tag_values.cpp
    notations/gbnf.cpp notations/gbnf_macros.cpp notations/lark.cpp notations/lark_common.cpp
    notations/lark_json.cpp notations/lark_terminals.cpp notations/read_grammar.cpp
    notations/rule_names.cpp notations/rule_options.cpp notations/scanner.cpp notations/source.cpp
    notations/grammar_rules.cpp notations/lower_grammar.cpp notations/syntax_builder.cpp
    notations/token_holes.cpp
    number/decimal.cpp number/number_set.cpp number/number_texts.cpp number/rounding.cpp
    number/scientific_forms.cpp
    regex/classes.cpp regex/determinize.cpp regex/nfa.cpp regex/parser.cpp regex/regex.cpp
    regex/unicode_properties.cpp
    rules/builder.cpp rules/rules.cpp
    schema/formats.cpp schema/graph_builder.cpp schema/lost_references.cpp schema/metaschemas.cpp
    schema/reader.cpp schema/repairs.cpp schema/resources.cpp schema/typos.cpp
    schema/uri.cpp schema/vocabularies.cpp schema/wrappers.cpp
    text/char_classes.cpp text/char_set.cpp text/dfa.cpp text/dfa_operations.cpp
    text/marker_scanner.cpp text/near_miss.cpp text/spelling.cpp text/text_list.cpp text/text_set.cpp
    values/alphabet.cpp values/embedded_text.cpp values/fixpoint.cpp values/grammar.cpp
    values/conditions.cpp values/lexeme_builder.cpp values/unique_items.cpp
    unicode_tables.inc
  PRIVATE nlohmann_json::nlohmann_json)
target_include_directories(maskwright_grammar SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# The only sources of the library that use simdjson and zlib.
maskwright_library(readers
  SOURCES base/file_reader.cpp json/fast_parser.cpp
  PUBLIC maskwright::grammar
  PRIVATE simdjson::simdjson ZLIB::ZLIB)
