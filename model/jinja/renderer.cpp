// A tree walk over a chain of scopes. As in Jinja, each turn of a loop and each macro call has a
// scope of its own, and an `if` has none.
//
// Every node costs a step, and so does every item or run of bytes that it handles. That bounds
// time and memory, and a count of the walk's depth bounds the stack (limits.h).
#include "model/jinja/renderer.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "maskwright/error.h"
#include "model/jinja/builtins.h"
#include "model/jinja/lexer.h"
#include "model/jinja/limits.h"
#include "model/jinja/operators.h"
#include "model/jinja/print.h"

namespace maskwright::model::jinja {
namespace {

using Type = Value::Type;

struct Scope {
  const Scope* parent = nullptr;
  mutable Variables variables;  // A method such as append rebinds a name in any outer scope.
};

enum class Flow : std::uint8_t { kNext, kBreak, kContinue };

Value look_up(const std::string& name, const Scope& innermost) {
  for (const Scope* scope = &innermost; scope != nullptr; scope = scope->parent) {
    const auto found = scope->variables.find(name);
    if (found != scope->variables.end()) return found->second;
  }
  return global_function(name);
}

/// Several names unpack the value.
void assign(std::span<const std::string> names, const Value& value, Scope& scope) {
  const List parts = names.size() == 1 ? List{value} : value.list();
  if (parts.size() != names.size()) {
    throw Error(ErrorCode::kInvalid, "cannot unpack " + std::to_string(parts.size()) +
                                         " values into " + std::to_string(names.size()) + " names");
  }
  for (std::size_t i = 0; i < names.size(); ++i) scope.variables[names[i]] = parts[i];
}

Variables loop_variables(const List& items, std::int64_t index) {
  const std::int64_t length = std::ssize(items);
  return {{"index", Value(index + 1)},
          {"index0", Value(index)},
          {"revindex", Value(length - index)},
          {"revindex0", Value(length - index - 1)},
          {"first", Value(index == 0)},
          {"last", Value(index + 1 == length)},
          {"length", Value(length)},
          {"previtem", index > 0 ? items[index - 1] : Value()},
          {"nextitem", index + 1 < length ? items[index + 1] : Value()}};
}

class Renderer {
 public:
  explicit Renderer(Variables variables) : top_{.variables = std::move(variables)} {}

  Text render(const Block& program) {
    Text output;
    try {
      run(program, top_, output);
    } catch (const Error& error) {
      throw error_at(line_, error.code(), error.what());
    }
    return output;
  }

 private:
  void spend(std::size_t steps) {
    steps_ += steps;
    if (steps_ > kMaxSteps) throw Error(ErrorCode::kLimit, "rendering takes too many steps");
  }

  /// Pays for a walk over all that the value holds.
  Value walked(Value value) {
    spend(value.weight() / kBytesPerStep);
    return value;
  }

  /// Pays for a pass over the value that does not look into its items.
  Value skimmed(Value value) {
    if (value.is(Type::kText)) spend(value.text().size() / kBytesPerStep);
    if (value.is(Type::kList)) spend(value.list().size());
    if (value.is(Type::kDict)) spend(value.dict().size());
    return value;
  }

  /// An error ends the rendering, so nothing has to restore the depth.
  void descend() {
    spend(1);
    if (++depth_ > kMaxRenderDepth) throw Error(ErrorCode::kLimit, "calls are nested too deeply");
  }

  Flow run(const Block& block, Scope& scope, Text& output) {
    descend();
    Flow flow = Flow::kNext;
    for (auto next = block.begin(); next != block.end() && flow == Flow::kNext; ++next) {
      line_ = next->line;
      flow = run(*next, scope, output);
    }
    --depth_;
    return flow;
  }

  Flow run(const Statement& statement, Scope& scope, Text& output) {
    using Kind = Statement::Kind;
    const std::vector<std::string>& names = statement.names;
    spend(1);
    switch (statement.kind) {
      case Kind::kIf: return run_if(statement, scope, output);
      case Kind::kFor: return run_for(statement, scope, output);
      case Kind::kWith: return run_with(statement, scope, output);
      case Kind::kBreak: return Flow::kBreak;
      case Kind::kContinue: return Flow::kContinue;
      case Kind::kOutput: output.append(to_text(walked(value_of(statement, scope)))); break;
      case Kind::kSet: assign(names, value_of(statement, scope), scope); break;
      case Kind::kSetAttribute:
        look_up(names[0], scope).variables().insert_or_assign(names[1], value_of(statement, scope));
        break;
      case Kind::kMacro: scope.variables[names[0]] = Value(&statement); break;
    }
    return Flow::kNext;
  }

  Flow run_if(const Statement& statement, Scope& scope, Text& output) {
    for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
      if (i == statement.expressions.size() ||
          evaluate(statement.expressions[i], scope).is_true()) {
        return run(statement.blocks[i], scope, output);
      }
    }
    return Flow::kNext;
  }

  Flow run_for(const Statement& statement, const Scope& scope, Text& output) {
    List items = iterate(evaluate(statement.expressions[0], scope));
    spend(items.size());
    if (statement.expressions.size() > 1) {
      std::erase_if(items, [&](const Value& value) {
        Scope trial{.parent = &scope};
        assign(statement.names, value, trial);
        return !evaluate(statement.expressions[1], trial).is_true();
      });
    }
    if (items.empty()) {
      Scope inner{.parent = &scope};
      return statement.blocks.size() > 1 ? run(statement.blocks[1], inner, output) : Flow::kNext;
    }
    Variables& loop = namespaces_.emplace_back();
    for (std::int64_t index = 0; index < std::ssize(items); ++index) {
      loop = loop_variables(items, index);
      spend(loop.size());
      Scope turn{.parent = &scope, .variables = {{"loop", Value(&loop)}}};
      assign(statement.names, items[index], turn);
      if (run(statement.blocks[0], turn, output) == Flow::kBreak) break;
    }
    loop.clear();
    return Flow::kNext;
  }

  Flow run_with(const Statement& statement, const Scope& scope, Text& output) {
    Scope inner{.parent = &scope};
    for (std::size_t i = 0; i < statement.names.size(); ++i)
      inner.variables[statement.names[i]] = evaluate(statement.expressions[i], scope);
    return run(statement.blocks[0], inner, output);
  }

  Value value_of(const Statement& statement, const Scope& scope) {
    if (statement.blocks.empty()) return evaluate(statement.expressions[0], scope);
    Scope inner{.parent = &scope};
    Value text = capture(statement.blocks[0], inner);
    if (statement.expressions.empty()) return text;
    inner.variables[kBlockOutput] = std::move(text);
    return evaluate(statement.expressions[0], inner);
  }

  Value capture(const Block& block, Scope& scope) {
    const int line = line_;
    Text output;
    run(block, scope, output);
    line_ = line;
    return Value(std::move(output));
  }

  Value evaluate(const Expression& expression, const Scope& scope) {
    descend();
    Value value = dispatch(expression, scope);
    --depth_;
    return value;
  }

  Value dispatch(const Expression& expression, const Scope& scope) {
    using Kind = Expression::Kind;
    const auto operand = [&](std::size_t i) { return evaluate(expression.operands[i], scope); };
    switch (expression.kind) {
      case Kind::kConstant: return expression.constant;
      case Kind::kVariable: return look_up(expression.name, scope);
      case Kind::kNot: return Value(!operand(0).is_true());
      case Kind::kConditional: return operand(operand(1).is_true() ? 0 : 2);
      case Kind::kComparison: return Value(compare(expression, scope));
      case Kind::kAnd:
      case Kind::kOr: {
        const Value left = operand(0);
        return left.is_true() == (expression.kind == Kind::kOr) ? left : operand(1);
      }
      default: break;
    }
    List operands;
    for (std::size_t i = 0; i < expression.operands.size(); ++i) operands.push_back(operand(i));
    return apply(expression, std::move(operands), scope);
  }

  bool compare(const Expression& chain, const Scope& scope) {
    Value left = walked(evaluate(chain.operands[0], scope));
    for (std::size_t i = 0; i < chain.symbols.size(); ++i) {
      Value right = walked(evaluate(chain.operands[i + 1], scope));
      if (!apply_operator(chain.symbols[i], left, right).is_true()) return false;
      left = std::move(right);
    }
    return true;
  }

  /// Finishes an expression that needs all of its operands.
  Value apply(const Expression& expression, List operands, const Scope& scope) {
    using Kind = Expression::Kind;
    const std::string& name = expression.name;
    switch (expression.kind) {
      case Kind::kList: return Value(std::move(operands));
      case Kind::kDict: return make_dict(operands);
      case Kind::kItem:
        return item(operands[0].is(Type::kList) ? operands[0] : skimmed(operands[0]), operands[1]);
      case Kind::kSlice: return slice(skimmed(operands[0]), operands[1], operands[2], operands[3]);
      case Kind::kOperator:
        return skimmed(apply_operator(name, walked(operands[0]), walked(operands[1])));
      default: break;
    }
    const Value& subject = operands[0];
    const Arguments arguments = gather_arguments(expression, operands);
    switch (expression.kind) {
      case Kind::kTest: return Value(apply_test(name, subject, arguments));
      case Kind::kMethod:
        if (const std::optional<Change> change = apply_change(name, skimmed(subject), arguments)) {
          store(expression.operands[0], change->subject, scope);
          return change->result;
        }
        return walked(apply_method(name, subject, arguments));
      case Kind::kFilter:
        // Templates ask for the number of messages once for each message.
        if (name == "length" && subject.is(Type::kList)) return apply_filter(name, subject, {});
        return walked(apply_filter(name, walked(subject), arguments));
      default: return call(expression.operands[0].name, subject, arguments, scope);
    }
  }

  /// Values are immutable, so a changed one replaces the old one in the place that it was read
  /// from.
  void store(const Expression& place, const Value& value, const Scope& scope) {
    if (place.kind == Expression::Kind::kVariable) {
      const Scope* owner = &scope;
      while (owner->parent != nullptr && !owner->variables.contains(place.name))
        owner = owner->parent;
      owner->variables[place.name] = value;
    } else if (place.kind == Expression::Kind::kItem) {
      const Value holder = skimmed(evaluate(place.operands[0], scope));
      const Value key = evaluate(place.operands[1], scope);
      if (holder.is(Type::kNamespace)) {
        holder.variables()[std::string(key.text().bytes())] = value;
      } else {
        store(place.operands[0], with_item(holder, key, value), scope);
      }
    }
  }

  Value make_dict(const List& operands) {
    Dict entries;
    for (std::size_t i = 0; i < operands.size(); i += 2) {
      spend(entries.size());
      const auto same = std::find_if(entries.begin(), entries.end(),
                                     [&](const auto& entry) { return entry.first == operands[i]; });
      if (same == entries.end()) {
        entries.emplace_back(operands[i], operands[i + 1]);
      } else {
        same->second = operands[i + 1];
      }
    }
    return Value(std::move(entries));
  }

  Arguments gather_arguments(const Expression& expression, const List& operands) {
    const std::size_t first_keyword = operands.size() - expression.keywords.size();
    Arguments arguments;
    for (std::size_t i = 1; i < operands.size(); ++i) {
      const Value value = walked(operands[i]);
      if (i < first_keyword) {
        arguments.positional.push_back(value);
      } else {
        arguments.keywords.emplace_back(
            Value(expression.keywords[i - first_keyword], Origin::kTemplate), value);
      }
    }
    return arguments;
  }

  Value call(const std::string& name, const Value& callee, const Arguments& arguments,
             const Scope& scope) {
    if (callee.is(Type::kUndefined)) {
      throw Error(ErrorCode::kUnsupported, "the function '" + name + "' is not defined");
    }
    if (!callee.is(Type::kMacro)) return skimmed(callee.function().call(arguments, namespaces_));
    const Statement& macro = callee.macro();
    if (arguments.positional.size() > macro.expressions.size()) {
      throw Error(ErrorCode::kInvalid, "too many arguments for '" + macro.names[0] + "'");
    }
    // A local macro can be called only while the scopes around its definition are open, so it sees
    // them through its caller's scope.
    Scope frame{.parent = macro.is_local ? &scope : &top_};
    for (std::size_t i = 0; i < macro.expressions.size(); ++i) {
      const std::string& parameter = macro.names[i + 1];
      Value value = arguments.get(i, parameter);
      if (value.is(Type::kUndefined)) value = evaluate(macro.expressions[i], frame);
      frame.variables[parameter] = std::move(value);
    }
    return capture(macro.blocks[0], frame);
  }

  Scope top_;
  Namespaces namespaces_;
  std::size_t steps_ = 0;
  std::size_t depth_ = 0;
  int line_ = 1;
};

}  // namespace

Text render(const Block& program, Variables variables) {
  return Renderer(std::move(variables)).render(program);
}

}  // namespace maskwright::model::jinja
