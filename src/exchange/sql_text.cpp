#include "exchange/sql_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/text.h"
#include "base/text_file.h"
#include "statements/details.h"

namespace mlv::exchange {
namespace {

bool StartsWithLakehouse(const DottedName& name, std::string_view lakehouse) {
  const size_t count = name.parts.size();
  return name.is_table && (count == 3 || count == 4) && EqualsIgnoreCase(name.parts[count - 3], lakehouse);
}

bool GivesProperty(const std::string& setting) {
  return setting.starts_with(statements::kDefaultPropertyPrefix) || setting == statements::kViewVectorsKey;
}

std::string SettingSql(const std::string& key, const std::string& value) {
  const auto is_plain = [](const std::string& text) {
    return !text.empty() && std::ranges::all_of(text, [](unsigned char byte) {
      return std::isalnum(byte) != 0 || byte == '.' || byte == '_';
    });
  };
  return fmt::format("SET {} = {}", is_plain(key) ? key : Quote(key), is_plain(value) ? value : QuoteString(value));
}

std::string_view KeywordsOf(lake::ObjectKind kind) {
  if (kind == lake::ObjectKind::kMaterializedView) return "MATERIALIZED LAKE VIEW";
  if (kind == lake::ObjectKind::kPlainView) return "VIEW";
  return kind == lake::ObjectKind::kTask ? "TASK" : "TABLE IF NOT EXISTS";
}

}  // namespace

std::vector<sql::Token> TokensOf(std::string_view sql) {
  std::vector<sql::Token> tokens;
  try {
    sql::Lexer lexer(sql, 0);
    for (sql::Token token = lexer.Next(); token.kind != sql::TokenKind::kEnd; token = lexer.Next())
      tokens.push_back(token);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): whoever parses the text reports it
  }
  return tokens;
}

std::vector<DottedName> DottedNamesIn(std::string_view sql) {
  std::vector<DottedName> names;
  sql::Token before_last;
  sql::Token last;
  for (const sql::Token& token : TokensOf(sql)) {
    if (token.IsName()) {
      if (!last.Is(".") || !before_last.IsName())
        names.push_back({.is_table = last.IsAny({"FROM", "JOIN", "REFERENCES"})});
      names.back().parts.push_back(sql::Unquote(token));
      names.back().positions.push_back(token.position());
    }
    before_last = std::exchange(last, token);
  }
  return names;
}

bool NamesLakehouse(std::string_view sql, std::string_view lakehouse) {
  return std::ranges::any_of(DottedNamesIn(sql),
                             [&](const auto& name) { return StartsWithLakehouse(name, lakehouse); });
}

std::string WithoutLakehouse(std::string_view sql, std::string_view lakehouse) {
  std::string result;
  size_t copied = 0;
  for (const DottedName& name : DottedNamesIn(sql)) {
    if (!StartsWithLakehouse(name, lakehouse)) continue;
    result += sql.substr(copied, name.positions.front().offset - copied);
    copied = name.positions[name.parts.size() - 2].offset;
  }
  return result += sql.substr(copied);
}

std::string WithoutCarriageReturns(std::string_view sql) {
  std::string result;
  size_t copied = 0;
  for (const sql::Token& token : TokensOf(sql)) {
    if (token.kind != sql::TokenKind::kString || token.text.find('\r') == std::string_view::npos) continue;
    result += sql.substr(copied, token.offset - copied);
    for (const char character : QuoteString(sql::Unquote(token)))
      result += character == '\r' ? "\\r" : std::string(1, character);
    copied = token.end();
  }
  return WithLineFeeds(result += sql.substr(copied));
}

std::string SessionChangeSql(const statements::SessionState& from, const statements::SessionState& to) {
  std::string sql;
  if (from.schema != to.schema) sql += fmt::format("USE {};\n", QuoteIfNeeded(to.schema));
  if (from.settings.ansi != to.settings.ansi)
    sql += fmt::format("SET spark.sql.ansi.enabled = {};\n", to.settings.ansi);
  if (from.settings.time_zone != to.settings.time_zone)
    sql += fmt::format("SET TIME ZONE {};\n", QuoteString(to.settings.time_zone));
  for (const auto& [key, value] : from.other_settings) {
    if (GivesProperty(key) && !to.other_settings.contains(key)) sql += fmt::format("RESET {};\n", Quote(key));
  }
  for (const auto& [key, value] : to.other_settings) {
    if (GivesProperty(key) && from.Setting(key) != value) sql += SettingSql(key, value) + ";\n";
  }
  return sql;
}

std::string HeadSql(std::string_view verb, lake::ObjectKind kind, const lake::ObjectName& name) {
  if (kind == lake::ObjectKind::kPlainView && name.is_of_function())
    return fmt::format("{} FUNCTION {}", verb, name.ToFunctionSql());
  return fmt::format("{} {} {}", verb, KeywordsOf(kind), name.ToSql());
}

std::string TextAfterName(std::string_view script, const ast::Statement& statement, const ast::QualifiedName& name) {
  const size_t start = name.position.offset + name.position.length;
  const std::string text(script.substr(start, statement.position.offset + statement.position.length - start));
  // A name in backticks may touch the next word.
  return text.empty() || text[0] == ' ' || text[0] == '\n' ? text : " " + text;
}

std::string DeclarationSql(lake::Object view) {
  view.properties = lake::DeclaredProperties(view.properties);
  return statements::CreateSql(view);
}

}  // namespace mlv::exchange
