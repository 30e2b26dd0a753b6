maskwright_library(engine
  SOURCES batch_filler.cpp compiler.cpp constraint.cpp constraint_cache.cpp cores.cpp matcher.cpp
          option_names.cpp worker_pool.cpp
          generation/batch.cpp generation/decoder.cpp generation/generator.cpp generation/guide.cpp
          generation/helper_thread.cpp generation/logit_stage.cpp
          generation/forced_text.cpp generation/markers.cpp generation/model_tokens.cpp
          generation/phase.cpp generation/prefix_cache.cpp generation/shaper.cpp
          generation/mailbox.cpp generation/sampler.cpp generation/scheduler.cpp
          generation/stop_scanner.cpp generation/transcriber.cpp generation/utf8_assembler.cpp
          generation/landing/changed_values.cpp generation/landing/choose_cut.cpp
          generation/landing/draft.cpp generation/landing/landing.cpp generation/landing/losses.cpp
  PUBLIC maskwright::fsm
  PRIVATE maskwright::kernels Threads::Threads)

# Apart from the library, which then needs neither RE2 nor zlib.
if(MASKWRIGHT_SERVER OR MASKWRIGHT_TESTS OR MASKWRIGHT_BENCH)
  add_subdirectory(conformance)
endif()
