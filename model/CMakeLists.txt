maskwright_library(gguf
  SOURCES gguf/metadata.cpp gguf/split.cpp gguf/writer.cpp system.cpp
  PRIVATE maskwright::grammar llama)

maskwright_library(model
  SOURCES chat_model.cpp chat_sampling.cpp chat_template.cpp progress_bar.cpp
          chat/dialect.cpp chat/families.cpp chat/fitting.cpp chat/format_tag.cpp chat/framing.cpp
          chat/learn_calls.cpp chat/learn_format.cpp chat/learn_style.cpp chat/learn_thinking.cpp
          chat/pieces.cpp chat/prober.cpp chat/repairs.cpp chat/turn_reader.cpp
          chat/written_calls.cpp jinja/changes.cpp jinja/format.cpp runtime/model_templates.cpp
          convert/convert.cpp convert/json.cpp convert/network.cpp convert/safetensors.cpp
          convert/tokenizer.cpp
          jinja/expression_parser.cpp jinja/filters.cpp jinja/from_json.cpp jinja/functions.cpp
          jinja/lexer.cpp jinja/operators.cpp jinja/parser.cpp jinja/print.cpp jinja/renderer.cpp
          jinja/text.cpp jinja/value.cpp
          runtime/capacity.cpp runtime/copy_bypass.cpp runtime/cpu_tuning.cpp runtime/gpus.cpp
          runtime/llama_model.cpp runtime/logit_tap.cpp runtime/tokenizer.cpp
          source/file_hash.cpp source/folder_download.cpp source/gguf_choice.cpp
          source/gguf_download.cpp source/http.cpp source/hub_cache.cpp source/hub_name.cpp
          source/hub_settings.cpp source/repository.cpp source/resolve.cpp
  PUBLIC maskwright::engine
  PRIVATE maskwright::gguf maskwright::kernels CURL::libcurl ICU::uc llama
          nlohmann_json::nlohmann_json OpenSSL::Crypto ${CMAKE_DL_LIBS})
