#include "project/variables.h"

#include <fmt/format.h>

#include <cstdlib>
#include <functional>

#include "base/error_code.h"
#include "base/text.h"
#include "sql/lexer.h"

namespace mlv::project {
namespace {

std::string ValueOfVariable(const std::string& name, const Variables& variables) {
  if (const auto found = variables.find(name); found != variables.end()) return found->second;
  if (const char* value = std::getenv(name.c_str())) return value;
  throw Error({.code = ErrorCode::kInvalidProject,
               .message = fmt::format("the variable {} has no value", Quote(name)),
               .hint = fmt::format("Set it under [variables] in {}, with --var, or in the environment. For the text "
                                   "itself, write $${{{}}}.",
                                   kConfigFile, name)});
}

/// Replaces each `${name}` with the result of `replace`, which gets the name and the position of the whole `${name}`.
std::string ReplaceVariables(std::string_view text,
                             const std::function<std::string(const std::string&, Position)>& replace) {
  std::string result;
  for (size_t offset = 0; offset < text.size();) {
    const std::string_view rest = text.substr(offset);
    const size_t close = rest.starts_with("${") ? rest.find_first_of("}\n'\"`") : std::string_view::npos;
    if (rest.starts_with("$${")) {
      result += "${";
      offset += 3;
    } else if (close != std::string_view::npos && rest[close] == '}') {
      result += replace(std::string(rest.substr(2, close - 2)), {offset, close + 1});
      offset += close + 1;
    } else {
      result += text[offset++];
    }
  }
  return result;
}

/// Escapes a value for use inside `token`.
std::string SpellWithin(const sql::Token& token, const std::string& value) {
  const auto inner = [](const std::string& quoted) { return quoted.substr(1, quoted.size() - 2); };
  const bool is_string = token.kind == sql::TokenKind::kString;
  if (is_string && (token.text.front() == '\'' || token.text.front() == '"')) {
    std::string spelled;
    for (const char character : inner(QuoteString(value))) {
      if (character == '"' || character == '\n') spelled += '\\';
      spelled += character == '\n' ? 'n' : character;
    }
    return spelled;
  }
  if (value.find_first_of(is_string ? "'\"\n" : "\n") != std::string::npos) {
    throw Error(ErrorCode::kInvalidProject, is_string ? "a raw string cannot hold this value's quote or line break"
                                                      : "outside a string, a value cannot have a line break");
  }
  return token.kind == sql::TokenKind::kQuotedName ? inner(Quote(value)) : value;
}

}  // namespace

std::string ExpandText(std::string_view text, const Variables& variables) {
  return ReplaceVariables(text, [&](const std::string& name, Position) { return ValueOfVariable(name, variables); });
}

std::string ExpandSql(std::string_view sql, const Variables& variables, std::vector<Error>& errors) {
  if (sql.find("${") == std::string_view::npos) return std::string(sql);
  sql::Lexer lexer(sql, 0);
  sql::Token token = lexer.Next();
  return ReplaceVariables(sql, [&](const std::string& name, Position position) {
    while (token.kind != sql::TokenKind::kEnd && token.end() <= position.offset) token = lexer.Next();
    std::string written(sql.substr(position.offset, position.length));
    if (token.kind == sql::TokenKind::kEnd || token.offset > position.offset) return written;
    try {
      return SpellWithin(token, ValueOfVariable(name, variables));
    } catch (Error& error) {
      error.PointAt(position);
      errors.push_back(error);
      return written;
    }
  });
}

}  // namespace mlv::project
