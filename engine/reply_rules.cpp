// Builds the rules for a whole reply, so that one matcher covers its thinking, its answer and its
// sections, such as tool calls. In the names of Reasoning and Sections, a reply is
//
//   [begin thought end gap]  (before answer [after] | [free text] sections)
//
// where the sections are `opening section (separator section)* closing`. If sections have labels,
// such as a call's number, each position needs its own markers, so the loop is unrolled.
//
// The constraints of the answer and the sections are compiled already, and become its leaves.
#include "engine/reply_rules.h"

#include <map>

#include "engine/styled_arguments.h"
#include "fsm/rules/vocabulary_names.h"
#include "grammar/notations/style_graph.h"
#include "grammar/rules/symbols.h"
#include "maskwright/error.h"

namespace maskwright::engine {
namespace {

using grammar::Rules;
using grammar::StateId;
using Kind = grammar::Edge::Kind;

void check_markers(const ReplyParts& parts) {
  const auto require = [](bool holds, const char* rule) {
    if (!holds) throw Error(ErrorCode::kInvalid, rule);
  };
  const Sections& sections = parts.sections;
  require(!parts.reasoning || !parts.reasoning->end.empty(), "reasoning needs an end marker");
  require(!sections.required || !sections.kinds.empty(),
          "a section is required, but none is given");
  require(sections.max_count > 0, "max_count must be at least 1");
  for (const Section& section : sections.kinds) {
    require(
        !section.trigger.empty() && (section.opening + section.begin).starts_with(section.trigger),
        "a section must begin with its trigger, which cannot be empty");
  }
}

class ReplyBuilder {
 public:
  ReplyBuilder(const ReplyParts& parts, std::shared_ptr<const fsm::TokenTables> tables,
               const AutomatonOf& automaton_of)
      : parts_(parts), tables_(std::move(tables)), automaton_of_(automaton_of) {}

  std::shared_ptr<fsm::RulesAutomaton> build() && {
    const StateId start = parts_.reasoning ? add_reasoning(*parts_.reasoning) : Rules::kStart;
    const Sections& sections = parts_.sections;
    std::vector<StateId> openings;
    const bool follows_text = sections.follow_text && sections.before_answer.empty();
    if (sections.required || parts_.answer || !follows_text)
      openings.assign(sections.kinds.size(), builder_.then(start, Kind::kEmpty));
    if (!sections.required) {
      const StateId answer =
          mark(builder_.then_literal(start, builder_.symbols(sections.before_answer)), true,
               reply_spans::kAnswer);
      if (parts_.answer) {
        add_answer(answer, *parts_.answer);
      } else if (follows_text) {
        openings = add_free_answer(answer, sections.kinds, {});
      } else {
        add_untriggered_answer(answer);
      }
    }
    add_sections(openings);
    return std::make_shared<fsm::RulesAutomaton>(tables_, std::move(builder_).finish(),
                                                 std::move(leaves_),
                                                 fsm::JsonAutomaton::kDefaultMaskBytes, parsers_);
  }

 private:
  StateId mark(StateId from, bool opens, std::string_view name) {
    return builder_.then(from, Kind::kMark,
                         builder_.mark(opens, builder_.string(std::string(name)), ""));
  }

  /// Free text up to a trigger. Nobody parses a reply's text again, so where a trigger is a control
  /// token, ordinary tokens may spell its name.
  grammar::RulesBuilder::Dispatch add_text(StateId from, std::span<const std::string> triggers,
                                           grammar::TextRule text,
                                           std::vector<std::string> excludes = {}) {
    std::vector<std::string> spelled;
    std::vector<bool> is_token;
    for (const std::string& trigger : triggers) {
      const std::string symbols = builder_.symbols(trigger);
      is_token.push_back(symbols.size() == grammar::kTokenSymbolSize &&
                         grammar::starts_with_token(symbols));
      if (is_token.back()) {
        text.excluded.push_back(grammar::first_token(symbols));
      } else {
        spelled.push_back(trigger);
      }
    }
    grammar::RulesBuilder::Dispatch dispatch =
        builder_.add_dispatch(from, spelled, std::move(excludes), std::move(text));
    for (std::size_t i = 0; i < triggers.size(); ++i) {
      if (is_token[i])
        dispatch.triggered.insert(dispatch.triggered.begin() + static_cast<std::ptrdiff_t>(i),
                                  dispatch.after_text);
    }
    return dispatch;
  }

  StateId add_reasoning(const Reasoning& reasoning) {
    StateId at = mark(Rules::kStart, true, reply_spans::kReasoning);
    at = builder_.then_literal(at, builder_.symbols(reasoning.begin));
    at = add_text(mark(at, true, reply_spans::kThought), {&reasoning.end, 1}, {}).triggered[0];
    at = builder_.then_literal(mark(at, false, reply_spans::kThought),
                               builder_.symbols(reasoning.end) + builder_.symbols(reasoning.gap));
    const StateId after = builder_.add_state();
    builder_.add_edge(mark(at, false, reply_spans::kReasoning), after);
    if (reasoning.is_optional) {
      builder_.add_edge(Rules::kStart, after);
      not_in_answer_.push_back(grammar::first_token(builder_.symbols(reasoning.begin)));
    }
    return after;
  }

  void add_answer(StateId from, const Constraint& constraint) {
    const StateId written = builder_.add_state();
    add_constraint(from, written, constraint);
    builder_.add_edge(written, Rules::kFinal);
    if (!parts_.sections.after_answer.empty()) close_answer(written);
  }

  void close_answer(StateId from) {
    builder_.add_literal(mark(from, false, reply_spans::kAnswer), Rules::kFinal,
                         builder_.symbols(parts_.sections.after_answer));
  }

  /// Returns the state from which each of `kinds` opens. The text cannot start with `anchored`.
  std::vector<StateId> add_free_answer(StateId from, std::span<const Section> kinds,
                                       const std::vector<std::string>& anchored) {
    std::map<std::string, std::size_t> places;
    std::vector<std::string> triggers;
    const auto place_of = [&](const std::string& trigger) {
      const auto [place, is_new] = places.try_emplace(trigger, triggers.size());
      if (is_new) triggers.push_back(trigger);
      return place->second;
    };
    for (const Section& section : kinds) place_of(section.trigger);
    const std::string& after = parts_.sections.after_answer;
    if (!after.empty()) place_of(after);
    grammar::RulesBuilder::Dispatch dispatch = add_text(
        from, triggers,
        {.is_anchored = !anchored.empty(), .excluded = not_in_answer_, .may_be_cut_off = true},
        anchored);
    builder_.add_edge(dispatch.after_text, Rules::kFinal);
    if (!after.empty()) close_answer(dispatch.triggered[place_of(after)]);
    for (StateId& state : dispatch.triggered) state = mark(state, false, reply_spans::kAnswer);
    std::vector<StateId> openings;
    for (const Section& section : kinds)
      openings.push_back(dispatch.triggered[place_of(section.trigger)]);
    return openings;
  }

  void add_untriggered_answer(StateId from) {
    std::vector<std::string> triggers;
    const std::string& before = parts_.sections.before_answer;
    for (const Section& section : parts_.sections.kinds) {
      if (section.trigger.size() > before.size() && section.trigger.starts_with(before))
        triggers.push_back(grammar::kAnchor + section.trigger.substr(before.size()));
    }
    add_free_answer(from, {}, triggers);
  }

  void add_sections(std::vector<StateId> openings) {
    const Sections& sections = parts_.sections;
    // If `max_count` is too high to reach within `max_tokens`, the sections loop without being
    // counted.
    const bool loops = sections.labels.empty() && sections.max_count >= parts_.max_tokens &&
                       sections.max_count > 1;
    std::size_t copies = loops ? 2 : sections.max_count;
    if (!sections.labels.empty()) copies = std::min(copies, sections.labels.size());
    StateId after = builder_.add_state();
    for (std::size_t number = 0; number < copies && !openings.empty(); ++number) {
      if (number > 0 && !loops) after = builder_.add_state();
      for (std::size_t kind = 0; kind < openings.size(); ++kind)
        add_section(openings[kind], after, number, kind);
      builder_.add_literal(after, Rules::kFinal, builder_.symbols(sections.closing));
      openings.assign(openings.size(), after);
    }
  }

  void add_section(StateId from, StateId to, std::size_t number, std::size_t kind) {
    const Sections& sections = parts_.sections;
    const Section& section = sections.kinds[kind];
    const auto symbols = [&](const std::string& marker) {
      return builder_.symbols(sections.labelled(marker, number));
    };
    const std::string name = std::to_string(kind);
    const StateId begun = builder_.then_literal(
        from, symbols((number == 0 ? section.opening : sections.separator) + section.begin));
    const StateId written = builder_.add_state();
    add_constraint(mark(begun, true, name), written, section.constraint);
    builder_.add_literal(mark(written, false, name), to, symbols(section.end));
  }

  /// All arguments of one style share a graph. It leaves spans from which JsonRespeller writes
  /// their JSON.
  void add_arguments(StateId from, StateId to, const fsm::RulesAutomaton& arguments,
                     const std::string& style) {
    const auto [graph, is_new] = traced_styles_.try_emplace(style);
    if (is_new) {
      graph->second = add_style(grammar::read_style(style), grammar::kUnbounded, builder_,
                                grammar::Tracing::kOn);
    }
    std::uint32_t banned = arguments.rules().values[0].banned;
    if (banned != grammar::kNone) {
      const std::span<const std::string> markers = arguments.rules().scanners[banned].markers();
      banned = builder_.scanner({markers.begin(), markers.end()});
    }
    const auto leaf = static_cast<std::uint32_t>(leaves_.size());
    leaves_.push_back(arguments.leaves()[0]);
    builder_.add_edge(from, to, Kind::kValue, builder_.value({leaf, graph->second, banned}));
  }

  void add_constraint(StateId from, StateId to, const Constraint& constraint) {
    const std::shared_ptr<const fsm::Automaton> automaton = automaton_of_(constraint);
    const auto first_leaf = static_cast<std::uint32_t>(leaves_.size());
    if (const auto* tag = dynamic_cast<const fsm::RulesAutomaton*>(automaton.get())) {
      if (const std::optional<std::string> style = style_of_arguments(tag->rules()))
        return add_arguments(from, to, *tag, *style);
      leaves_.insert(leaves_.end(), tag->leaves().begin(), tag->leaves().end());
      parsers_.insert(parsers_.end(), tag->parsers().begin(), tag->parsers().end());
      return builder_.add_rules(from, to, tag->rules(), first_leaf);
    }
    leaves_.push_back(std::static_pointer_cast<const fsm::JsonAutomaton>(automaton));
    builder_.add_edge(from, to, Kind::kValue, builder_.value({first_leaf, json_style_}));
  }

  const ReplyParts& parts_;
  std::shared_ptr<const fsm::TokenTables> tables_;
  const AutomatonOf& automaton_of_;
  fsm::VocabularyNames names_{*tables_};
  grammar::WorkMeter work_;
  grammar::RulesBuilder builder_{names_, work_};
  StateId json_style_ = add_style(*grammar::style_named("json"), grammar::kUnbounded, builder_);
  std::map<std::string, StateId> traced_styles_;
  std::vector<grammar::Token> not_in_answer_;
  std::vector<fsm::RulesAutomaton::Leaf> leaves_;
  fsm::RulesAutomaton::Parsers parsers_;
};

}  // namespace

std::shared_ptr<fsm::RulesAutomaton> compile_reply(const ReplyParts& parts,
                                                   std::shared_ptr<const fsm::TokenTables> tables,
                                                   const AutomatonOf& automaton_of) {
  check_markers(parts);
  return ReplyBuilder(parts, std::move(tables), automaton_of).build();
}

}  // namespace maskwright::engine

std::string maskwright::Sections::labelled(std::string marker, std::size_t number) const {
  if (number >= labels.size()) return marker;
  for (std::size_t at = 0; (at = marker.find(kLabel, at)) != std::string::npos;
       at += labels[number].size())
    marker.replace(at, 1, labels[number]);
  return marker;
}
