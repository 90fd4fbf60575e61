#include "exchange/dbt/dialect.h"

#include <algorithm>
#include <cctype>
#include <initializer_list>
#include <vector>

#include "base/error_code.h"
#include "base/text.h"
#include "exchange/sql_text.h"

namespace mlv::exchange {
namespace {

bool IsAdapterAmong(std::string_view adapter, std::initializer_list<std::string_view> adapters) {
  return std::ranges::count(adapters, adapter) > 0;
}

struct QuotedText {
  std::string value;
  /// The length as written, including the quotes.
  size_t length = 0;
};

/// Reads the quoted text at the start of `text`. A doubled `close` character stands for a single one.
QuotedText ReadQuotedText(std::string_view text, char close) {
  QuotedText quoted;
  for (size_t index = 1; index < text.size(); ++index) {
    if (text[index] == close) {
      ++index;
      if (!text.substr(index).starts_with(close)) return {quoted.value, index};
    }
    quoted.value += text[index];
  }
  throw Error(ErrorCode::kSyntax, "a quote is never closed");
}

bool IsNameByte(char byte) { return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_'; }

/// Converts the quotes of standard SQL, where double quotes enclose names, to Spark's.
class Requoter {
 public:
  explicit Requoter(std::string_view adapter)
      : has_brackets_(IsAdapterAmong(adapter, {"fabric", "sqlserver", "synapse"})),
        has_backslashes_(IsAdapterAmong(adapter, {"snowflake", "redshift", "clickhouse"})) {}

  std::string Convert(std::string_view sql) && {
    while (!sql.empty()) sql.remove_prefix(Take(sql));
    return std::move(result_);
  }

 private:
  /// Converts the next token or character of `rest`, and returns how many bytes it consumed.
  size_t Take(std::string_view rest) {
    if (rest.starts_with("--")) {
      const size_t length = Copy(rest.substr(0, rest.find('\n')));
      // In Spark, a final backslash would continue the comment on the next line.
      if (result_.ends_with('\\')) result_ += ' ';
      return length;
    }
    if (rest.starts_with("/*")) return Copy(rest.substr(0, std::min(rest.find("*/", 2), rest.size() - 2) + 2));
    if (rest[0] == '\'') return TakeString(rest);
    if (rest[0] == '"' || rest[0] == '`' || (rest[0] == '[' && has_brackets_)) {
      const QuotedText name = ReadQuotedText(rest, rest[0] == '[' ? ']' : rest[0]);
      result_ += Quote(name.value);
      return name.length;
    }
    const size_t word = std::ranges::find_if_not(rest.substr(1), IsNameByte) - rest.begin();
    if (rest[0] == '$' && rest.substr(word).starts_with('$')) ThrowUnsupported("a string in dollar quotes");
    if (!IsNameByte(rest[0])) return Copy(rest.substr(0, 1));
    if (word == 1 && rest.substr(1).starts_with('\'')) {
      if (rest[0] == 'N' || rest[0] == 'n') return 1;
      ThrowUnsupported("a string that starts with " + std::string(rest.substr(0, 2)));
    }
    return Copy(rest.substr(0, word));
  }

  size_t TakeString(std::string_view rest) {
    if (has_backslashes_) return Copy(sql::Lexer(rest, 0).Next().text);
    const QuotedText text = ReadQuotedText(rest, '\'');
    result_ += QuoteString(text.value);
    return text.length;
  }

  size_t Copy(std::string_view text) {
    result_ += text;
    return text.size();
  }

  bool has_brackets_;
  bool has_backslashes_;
  std::string result_;
};

/// Words that a parenthesis may follow: keywords, and the functions that databases agree on.
bool IsPortableWord(const sql::Token& token) {
  return token.IsAny({"ALL",    "AND",     "AS",      "BETWEEN", "BY",       "CASE",  "DISTINCT",   "ELSE",
                      "EXCEPT", "EXISTS",  "FILTER",  "FROM",    "HAVING",   "IN",    "INTERSECT",  "JOIN",
                      "NOT",    "ON",      "OR",      "OVER",    "SELECT",   "THEN",  "UNION",      "USING",
                      "VALUES", "WHEN",    "WHERE",   "ABS",     "COALESCE", "COUNT", "DENSE_RANK", "LAG",
                      "LEAD",   "LOWER",   "MAX",     "MIN",     "NULLIF",   "RANK",  "ROW_NUMBER", "SUM",
                      "UPPER",  "DECIMAL", "NUMERIC", "VARCHAR", "YEAR",     "MONTH", "DAY",        "QUALIFY"});
}

std::string UnportablePartAt(const sql::Token& token, const sql::Token& next) {
  if (token.Is("ORDER") && next.Is("BY")) return "ORDER BY (where NULL sorts)";
  if (token.Is("::") || token.IsAny({"CAST", "TRY_CAST"})) return "casts";
  if (token.IsAny({"/", "^", "+", "-", "[", "LIKE", "ILIKE", "INTERVAL"})) {
    // + and - differ only on dates and text, and a string operand is the only such use that the tokens reveal.
    const bool is_arithmetic = token.IsAny({"+", "-"}) && next.kind != sql::TokenKind::kString;
    return is_arithmetic ? "" : ToUpper(token.text);
  }
  if (token.kind == sql::TokenKind::kWord && next.Is("(") && !IsPortableWord(token)) return ToLower(token.text) + "()";
  return "";
}

}  // namespace

bool SpeaksSparkSql(std::string_view adapter) {
  return IsAdapterAmong(adapter, {"spark", "fabricspark", "fabricsparknb", "synapsespark", "databricks", "glue"});
}

std::string WithSparkQuotes(std::string_view sql, std::string_view adapter) {
  if (SpeaksSparkSql(adapter) || IsAdapterAmong(adapter, {"bigquery", "mysql", "mariadb", "hive", "impala"}))
    return std::string(sql);
  return Requoter(adapter).Convert(sql);
}

std::set<std::string> FindUnportableParts(std::string_view sql) {
  std::vector<sql::Token> tokens = TokensOf(sql);
  tokens.emplace_back();
  std::set<std::string> parts;
  for (size_t index = 0; index + 1 < tokens.size(); ++index)
    parts.insert(UnportablePartAt(tokens[index], tokens[index + 1]));
  parts.erase("");
  return parts;
}

}  // namespace mlv::exchange
