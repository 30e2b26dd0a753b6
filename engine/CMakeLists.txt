maskwright_library(engine
  SOURCES
    batch_filler.cpp compile_rules.cpp compiler.cpp constraint.cpp constraint_cache.cpp cores.cpp
    matcher.cpp option_names.cpp reply_rules.cpp shortest_output.cpp styled_arguments.cpp
    text_argument.cpp worker_pool.cpp
    generation/batch.cpp generation/decoder.cpp generation/forced_text.cpp generation/generator.cpp
    generation/helper_thread.cpp generation/logit_stage.cpp generation/mailbox.cpp
    generation/prefix_cache.cpp generation/sampler.cpp generation/scheduler.cpp
    generation/shaper.cpp generation/stop_scanner.cpp generation/tracer.cpp
    generation/transcriber.cpp generation/utf8_assembler.cpp
    generation/guide/guide.cpp generation/guide/model_tokens.cpp generation/guide/reply.cpp
    generation/guide/json_respeller.cpp generation/guide/token_filter.cpp
    generation/landing/changed_values.cpp generation/landing/choose_cut.cpp
    generation/landing/draft.cpp generation/landing/landing.cpp generation/landing/losses.cpp
  PUBLIC maskwright::fsm
  PRIVATE maskwright::kernels Threads::Threads)
