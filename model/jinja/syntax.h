// The syntax tree of a template.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "model/jinja/value.h"

namespace maskwright::model::jinja {

struct Expression {
  enum class Kind : std::uint8_t {
    kConstant,
    kVariable,     ///< name
    kList,         ///< [operands...], and a tuple
    kDict,         ///< {operands[0]: operands[1], ...}
    kItem,         ///< operands[0][operands[1]], and operands[0].attribute
    kSlice,        ///< operands[0][operands[1]:operands[2]:operands[3]]
    kNot,          ///< not operands[0]
    kAnd,          ///< operands[0] and operands[1]
    kOr,           ///< operands[0] or operands[1]
    kConditional,  ///< operands[0] if operands[1] else operands[2]
    kOperator,     ///< operands[0] name operands[1]
    kComparison,   ///< operands[0] symbols[0] operands[1] symbols[1] operands[2] ...
    kCall,         ///< operands[0](operands[1]...)
    kMethod,       ///< operands[0].name(operands[1]...)
    kFilter,       ///< operands[0] | name(operands[1]...)
    kTest,         ///< operands[0] is name(operands[1]...)
  };

  Kind kind = Kind::kConstant;
  std::string name;
  Value constant;
  std::vector<Expression> operands;
  /// The names of the last operands, which are keyword arguments.
  std::vector<std::string> keywords;
  std::vector<std::string> symbols;
  std::size_t height = 1;
};

/// The variable that holds a block's output while filters are applied to it.
inline constexpr const char* kBlockOutput = "the block";

struct Statement;
using Block = std::vector<Statement>;

/// Where kOutput or a kSet has both an expression and a block, the first filters the second.
struct Statement {
  enum class Kind : std::uint8_t {
    kOutput,        ///< {{ expressions[0] }}, and text between tags
    kIf,            ///< blocks[i] for the first true expressions[i]; a further block is the else
    kFor,           ///< for names in expressions[0] if expressions[1]: blocks[0], else blocks[1]
    kSet,           ///< names = expressions[0], or else the output of blocks[0]
    kSetAttribute,  ///< names[0].names[1] = the same
    kMacro,         ///< names[0](names[1]=expressions[0], ...): blocks[0]
    kWith,          ///< with names = expressions: blocks[0]
    kBreak,
    kContinue,
  };

  Kind kind = Kind::kOutput;
  int line = 0;
  bool is_local = false;  ///< Of a macro: whether it is defined in a loop or another macro.
  std::vector<std::string> names;
  std::vector<Expression> expressions;
  std::vector<Block> blocks;
};

}  // namespace maskwright::model::jinja
