#include "exchange/dbt/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/text.h"
#include "exchange/dbt/dialect.h"
#include "exchange/sql_text.h"

namespace mlv::exchange {
namespace {

using Tokens = std::span<const sql::Token>;

struct TypeSpelling {
  std::string_view words;
  std::string_view in_spark;
  /// The adapters that this row applies to, each between spaces. Empty if it applies to all.
  std::string_view adapters;
};

// The first row that matches wins. Only a decimal keeps the numbers in its parentheses.
constexpr auto kTypeSpellings = std::to_array<TypeSpelling>({
    {"TEXT", "STRING"},
    {"CHARACTER VARYING", "STRING"},
    {"VARCHAR", "STRING"},
    {"NVARCHAR", "STRING"},
    {"UUID", "STRING"},
    {"UNIQUEIDENTIFIER", "STRING"},
    {"INT2", "SMALLINT"},
    {"INT4", "INT"},
    {"INT8", "BIGINT"},
    {"INT64", "BIGINT"},
    {"HUGEINT", "DECIMAL(38,0)"},
    {"NUMBER", "DECIMAL(38,0)"},
    {"INT", "BIGINT", " snowflake bigquery "},
    {"INTEGER", "BIGINT", " snowflake bigquery "},
    {"TINYINT", "BIGINT", " snowflake bigquery "},
    {"SMALLINT", "BIGINT", " snowflake bigquery "},
    {"TINYINT", "SMALLINT", " fabric sqlserver synapse "},
    {"NUMERIC", "DECIMAL(38,0)", " snowflake "},
    {"DECIMAL", "DECIMAL(38,0)", " snowflake "},
    {"NUMERIC", "DECIMAL(18,0)", " redshift fabric sqlserver synapse "},
    {"DECIMAL", "DECIMAL(18,0)", " redshift fabric sqlserver synapse "},
    {"NUMERIC", "DECIMAL(18,3)", " duckdb "},
    {"DECIMAL", "DECIMAL(18,3)", " duckdb "},
    {"NUMERIC", "DECIMAL(38,9)", " postgres bigquery "},
    {"DECIMAL", "DECIMAL(38,9)", " postgres bigquery "},
    {"DOUBLE PRECISION", "DOUBLE"},
    {"FLOAT8", "DOUBLE"},
    {"FLOAT64", "DOUBLE"},
    {"FLOAT4", "DOUBLE", " snowflake "},
    {"REAL", "DOUBLE", " snowflake "},
    {"FLOAT4", "FLOAT"},
    {"FLOAT", "DOUBLE", " postgres redshift snowflake fabric sqlserver synapse "},
    {"BOOL", "BOOLEAN"},
    {"BIT", "BOOLEAN", " fabric sqlserver synapse "},
    {"BYTEA", "BINARY"},
    {"BLOB", "BINARY"},
    {"VARBINARY", "BINARY"},
    {"TIMESTAMP WITH TIME ZONE", "TIMESTAMP_LTZ"},
    {"TIMESTAMP WITHOUT TIME ZONE", "TIMESTAMP"},
    {"TIMESTAMPTZ", "TIMESTAMP_LTZ"},
    {"TIMESTAMP_TZ", "TIMESTAMP_LTZ"},
    {"DATETIMEOFFSET", "TIMESTAMP_LTZ"},
    {"DATETIME", "TIMESTAMP"},
    {"DATETIME2", "TIMESTAMP"},
    {"TIMESTAMP", "TIMESTAMP"},
});

std::string_view TextBetween(std::string_view sql, const sql::Token& first, const sql::Token& last) {
  return sql.substr(first.offset, last.end() - first.offset);
}

bool StartsWithWords(Tokens tokens, const std::vector<std::string_view>& words) {
  return tokens.size() >= words.size() &&
         std::ranges::equal(tokens.first(words.size()), words,
                            [](const sql::Token& token, std::string_view word) { return token.Is(word); });
}

/// Returns the index of the parenthesis that matches the one at `place`, or of the first or last token if none does.
size_t MatchingParenthesis(Tokens tokens, size_t place) {
  const bool opens = tokens[place].Is("(");
  int depth = 0;
  for (; opens ? place + 1 < tokens.size() : place > 0; place = opens ? place + 1 : place - 1) {
    depth += static_cast<int>(tokens[place].Is("(")) - static_cast<int>(tokens[place].Is(")"));
    if (depth == 0) break;
  }
  return place;
}

struct Respelling {
  Position position;
  std::string text;
};

/// Returns Spark's spelling of the type at the start of `tokens`, or nothing if it needs no change.
std::optional<Respelling> RespellType(std::string_view sql, Tokens tokens, std::string_view adapter) {
  for (const auto& [spelling, in_spark, adapters] : kTypeSpellings) {
    const std::vector<std::string_view> words = Split(spelling, ' ');
    if (!StartsWithWords(tokens, words)) continue;
    if (!adapters.empty() && adapters.find(fmt::format(" {} ", adapter)) == std::string_view::npos) continue;
    size_t last = words.size() - 1;
    std::string text(in_spark);
    if (last + 1 < tokens.size() && tokens[last + 1].Is("(")) {
      last = MatchingParenthesis(tokens, last + 1);
      if (text.starts_with("DECIMAL"))
        text = fmt::format("DECIMAL{}", TextBetween(sql, tokens[words.size()], tokens[last]));
    }
    const std::string_view written = TextBetween(sql, tokens[0], tokens[last]);
    if (EqualsIgnoreCase(written, text)) return std::nullopt;
    return Respelling{{tokens[0].offset, written.size()}, text};
  }
  return std::nullopt;
}

std::string WithSparkTypes(std::string_view sql, std::string_view adapter) {
  const std::vector<sql::Token> tokens = TokensOf(sql);
  std::vector<bool> is_in_cast{false};
  std::string result;
  size_t copied = 0;
  for (size_t index = 1; index < tokens.size(); ++index) {
    const sql::Token& token = tokens[index];
    if (token.Is("(")) is_in_cast.push_back(tokens[index - 1].IsAny({"CAST", "TRY_CAST"}));
    if (token.Is(")") && is_in_cast.size() > 1) is_in_cast.pop_back();
    if (!token.Is("::") && !(token.Is("AS") && is_in_cast.back())) continue;
    const std::optional<Respelling> type = RespellType(sql, Tokens(tokens).subspan(index + 1), adapter);
    if (!type || type->position.offset < copied) continue;
    result += std::string(sql.substr(copied, type->position.offset - copied)) + type->text;
    copied = type->position.offset + type->position.length;
  }
  return result += sql.substr(copied);
}

/// The first token of the name, call, constant or parenthesis that ends at `last`, with its casts by `::`.
size_t StartOfOperand(Tokens tokens, size_t last) {
  size_t first = last;
  if (tokens[last].Is(")")) {
    first = MatchingParenthesis(tokens, last);
    if (first > 0 && tokens[first - 1].IsName() &&
        !tokens[first - 1].IsAny({"SELECT", "WHERE", "AND", "OR", "NOT", "ON", "BY", "WHEN", "THEN", "ELSE", "CASE",
                                  "BETWEEN", "DISTINCT", "HAVING", "FROM"}))
      --first;
  } else if (last > 0 && tokens[last].kind == sql::TokenKind::kString &&
             tokens[last - 1].IsAny({"TIMESTAMP", "DATE"})) {
    --first;
  }
  return first > 1 && tokens[first - 1].IsAny({".", "::"}) ? StartOfOperand(tokens, first - 2) : first;
}

size_t EndOfOperand(Tokens tokens, size_t first) {
  const size_t next = first + 1;
  if (tokens[first].Is("(")) return MatchingParenthesis(tokens, first);
  if (next + 1 >= tokens.size()) return first;
  if (tokens[next].Is("(")) return MatchingParenthesis(tokens, next);
  return tokens[next].Is(".") ? EndOfOperand(tokens, next + 1) : first;
}

/// Whether the operand's text shows that it is a wall-clock time, and not an instant.
bool LacksZone(Tokens operand) {
  const auto is_such_a_type = [](const sql::Token& token) {
    return token.IsAny({"TIMESTAMP", "TIMESTAMP_NTZ", "DATE"});
  };
  const bool is_cast = operand.size() > 2 && operand.front().IsAny({"CAST", "TRY_CAST"});
  if (is_cast) return is_such_a_type(operand[operand.size() - 2]);
  if (operand.size() == 2) return is_such_a_type(operand.front());
  return operand.size() > 2 && operand[operand.size() - 2].Is("::") && is_such_a_type(operand.back());
}

// AT TIME ZONE turns a wall-clock time into an instant, and an instant into a wall-clock time. So of two in a row, the
// first says in which zone the time was, and the second in which it is wanted.
std::optional<Respelling> RespellFirstZone(std::string_view sql) {
  const std::vector<sql::Token> all = TokensOf(sql);
  const Tokens tokens(all);
  const auto has_clause_at = [&](size_t place) {
    return place + 3 < tokens.size() && StartsWithWords(tokens.subspan(place), {"AT", "TIME", "ZONE"});
  };
  size_t place = 1;
  while (place < tokens.size() && !has_clause_at(place)) ++place;
  if (place >= tokens.size()) return std::nullopt;
  const size_t first = StartOfOperand(tokens, place - 1);
  std::string text(TextBetween(sql, tokens[first], tokens[place - 1]));
  bool lacks_zone =
      has_clause_at(EndOfOperand(tokens, place + 3) + 1) || LacksZone(tokens.subspan(first, place - first));
  for (; has_clause_at(place); lacks_zone = !lacks_zone) {
    const size_t last = EndOfOperand(tokens, place + 3);
    text = fmt::format("{}_utc_timestamp({}, {})", lacks_zone ? "to" : "from", text,
                       TextBetween(sql, tokens[place + 3], tokens[last]));
    place = last + 1;
  }
  return Respelling{{tokens[first].offset, TextBetween(sql, tokens[first], tokens[place - 1]).size()}, text};
}

}  // namespace

std::string WithSparkSpellings(std::string_view sql, std::string_view adapter) {
  if (SpeaksSparkSql(adapter)) return std::string(sql);
  std::string text = WithSparkTypes(sql, adapter);
  while (const std::optional<Respelling> zone = RespellFirstZone(text))
    text.replace(zone->position.offset, zone->position.length, zone->text);
  return text;
}

std::string SparkTypeOf(std::string_view type, std::string_view adapter) {
  const std::optional<Respelling> respelled =
      SpeaksSparkSql(adapter) ? std::nullopt : RespellType(type, TokensOf(type), adapter);
  return respelled ? respelled->text + std::string(type.substr(respelled->position.offset + respelled->position.length))
                   : std::string(type);
}

}  // namespace mlv::exchange
