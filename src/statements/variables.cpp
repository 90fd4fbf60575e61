#include "statements/variables.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/scanning.h"
#include "base/text.h"
#include "sql/lexer.h"
#include "statements/context.h"

namespace mlv::statements {
namespace {

std::string ValueOfSetting(std::string_view script, Position variable, const SessionState& session) {
  std::string_view name = script.substr(variable.offset + 2, variable.length - 3);
  for (const std::string_view prefix : {"spark:", "sparkconf:", "hivevar:", "hiveconf:"}) ConsumePrefix(name, prefix);
  for (const auto& [key, value] : session.AllSettings()) {
    if (EqualsIgnoreCase(key, name)) return value;
  }
  throw Error({.code = ErrorCode::kUnknownVariable,
               .message = fmt::format("the variable {} has no value", Quote(name)),
               .position = variable,
               .hint = fmt::format("Give it one with SET {0} = value. For the text itself, write $${{{0}}}.", name)});
}

}  // namespace

std::vector<Substitution> FindSubstitutions(std::string_view script, Position part, const SessionState& session) {
  script = script.substr(0, part.offset + part.length);
  std::vector<Substitution> found;
  sql::Lexer lexer(script, part.offset);
  sql::Token token;
  for (size_t start = script.find("${", part.offset); start != std::string_view::npos;
       start = script.find("${", start + 2)) {
    while (token.end() <= start) token = lexer.Next();
    if (token.offset > start) continue;
    const size_t close = script.find_first_of("} \t\r\n'\"`", start);
    if (start > part.offset && script[start - 1] == '$') {
      found.push_back({.position = {start - 1, 2}, .value = "$"});
    } else if (close != std::string_view::npos && script[close] == '}' && close > start + 2) {
      const Position variable{start, close + 1 - start};
      found.push_back({.position = variable, .value = ValueOfSetting(script, variable, session)});
      start = close - 1;
    }
  }
  return found;
}

std::string EscapeVariables(std::string text) {
  for (size_t offset = text.find("${"); offset != std::string::npos; offset = text.find("${", offset + 3)) {
    text.insert(offset, "$");
  }
  return text;
}

SubstitutedScript::SubstitutedScript(std::string_view written, std::vector<Substitution> substitutions)
    : substitutions_(std::move(substitutions)), written_(written) {
  if (substitutions_.empty()) return;
  size_t done = 0;
  for (const auto& [position, value] : substitutions_) {
    filled_.append(written_.substr(done, position.offset - done)).append(value);
    done = position.offset + position.length;
  }
  filled_.append(written_.substr(done));
}

Position SubstitutedScript::AsWritten(Position position) const {
  size_t start = position.offset;
  size_t end = position.offset + position.length;
  for (const auto& [variable, value] : substitutions_) {
    const size_t end_of_value = variable.offset + value.size();
    const size_t end_of_variable = variable.offset + variable.length;
    if (start > variable.offset)
      start = start < end_of_value ? variable.offset : end_of_variable + (start - end_of_value);
    if (end > variable.offset) end = end < end_of_value ? end_of_variable : end_of_variable + (end - end_of_value);
  }
  return {start, end - start};
}

}  // namespace mlv::statements
