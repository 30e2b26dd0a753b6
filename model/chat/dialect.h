// A conversation, as the variables that one template expects.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "maskwright/chat_model.h"
#include "model/jinja/syntax.h"

namespace maskwright::model {

/// A ChatMessage whose content may hold markup, as a call that is written out does.
struct Turn {
  std::string role;
  jinja::Text content;
  std::vector<ToolCall> calls;
  std::string reasoning;
  std::string call_id;    ///< Of a result.
  std::string call_name;  ///< Of a result.
};

struct Dialogue {
  std::vector<Turn> turns;
  std::vector<Tool> tools;
};

/// Where templates disagree. The defaults are what transformers documents.
struct Dialect {
  bool has_content_parts = false;  ///< Content is a list of {"type": "text", "text"}.
  bool has_empty_tools = false;    ///< Without tools, `tools` is an empty list and not none.
  bool has_functions = false;   ///< It wants `functions`, the tools as JSON text, and `datetime`.
  bool has_flat_tools = false;  ///< A tool's name is not under "function".
  bool has_text_arguments = false;
  bool has_null_content = false;                    ///< Beside calls, if there is no text.
  std::string reasoning_key = "reasoning_content";  ///< Empty if it is a part of the content.

  // What the template does with them:
  bool takes_system = true;
  bool lists_tools = false;
  bool writes_calls = false;
  bool writes_results = false;
  ToolFraming::Ids ids = ToolFraming::Ids::kAny;
};

/// A parsed template. Safe on any thread.
class TemplateProgram {
 public:
  /// `constants` are the variables of every rendering, such as bos_token. Throws Error.
  TemplateProgram(std::string_view source, jinja::Variables constants);

  /// `given` replaces the defaults, among which add_generation_prompt is true. Throws Error.
  jinja::Text render(const Dialogue& dialogue, const Dialect& dialect,
                     const jinja::Variables& given) const;

 private:
  jinja::Block program_;
  jinja::Variables defaults_;
};

}  // namespace maskwright::model
