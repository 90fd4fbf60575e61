#include <fmt/format.h>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>
#include <utility>

#include "base/text.h"
#include "exchange/notebook/python_text.h"
#include "exchange/notebook/steps.h"
#include "exchange/sql_text.h"
#include "statements/variables.h"

namespace mlv::exchange {
namespace {

using PythonTokens = std::span<const PythonToken>;
using Spellings = std::initializer_list<std::string_view>;

/// Removes the `wanted` tokens from the front of `tokens` if they are all there, and returns whether it did.
bool AcceptPython(PythonTokens& tokens, Spellings wanted) {
  if (tokens.size() < wanted.size() || !std::ranges::equal(tokens.first(wanted.size()), wanted, {}, &PythonToken::text))
    return false;
  tokens = tokens.subspan(wanted.size());
  return true;
}

bool IsAmong(std::string_view word, Spellings words) { return std::ranges::count(words, word) > 0; }

bool HasCondition(const PythonLine& line) {
  return std::ranges::any_of(line.tokens, [](const PythonToken& token) {
    return IsAmong(token.text, {"and", "assert", "class", "def", "elif", "else", "except", "finally", "for", "if",
                                "lambda", "or", "try", "while", "with"});
  });
}

/// Consumes adjacent string literals, in any number of parentheses, and returns their joined value.
std::optional<Excerpt> TakeLiteral(const Excerpt& code, PythonTokens& tokens) {
  size_t depth = 0;
  while (AcceptPython(tokens, {"("})) ++depth;
  if (tokens.empty() || !tokens.front().is_string) return std::nullopt;
  Excerpt text = code.Part(tokens.front().offset, 0);
  for (; !tokens.empty() && tokens.front().is_string; tokens = tokens.subspan(1)) {
    const std::optional<Excerpt> piece = ValueOfPythonString(code, tokens.front());
    if (!piece) return std::nullopt;
    text.Append(*piece);
  }
  while (depth > 0 && AcceptPython(tokens, {")"})) --depth;
  return depth == 0 ? std::optional(std::move(text)) : std::nullopt;
}

bool AcceptEndOfCall(PythonTokens& tokens) { return AcceptPython(tokens, {")"}) || AcceptPython(tokens, {",", ")"}); }

std::optional<Excerpt> TakeSqlArgument(const Excerpt& code, PythonTokens& tokens) {
  AcceptPython(tokens, {"sqlQuery", "="});
  std::optional<Excerpt> sql = TakeLiteral(code, tokens);
  return sql && AcceptEndOfCall(tokens) ? sql : std::nullopt;
}

std::optional<std::string> TakeSettingValue(const Excerpt& code, PythonTokens& tokens) {
  if (!tokens.empty() && (IsAmong(tokens[0].text, {"True", "False"}) || std::ranges::all_of(tokens[0].text, IsDigit)))
    return ToLower(std::exchange(tokens, tokens.subspan(1))[0].text);
  const std::optional<Excerpt> text = TakeLiteral(code, tokens);
  return text ? std::optional(text->text()) : std::nullopt;
}

// Turns the arguments of spark.conf.set into a SET statement. Notebooks mostly set the time zone and ANSI mode in this
// way, and both change what later SQL means.
std::optional<Excerpt> TakeSettingArguments(const Excerpt& code, PythonTokens& tokens) {
  const std::optional<Excerpt> key = TakeLiteral(code, tokens);
  if (!key || !AcceptPython(tokens, {","})) return std::nullopt;
  const std::optional<std::string> value = TakeSettingValue(code, tokens);
  if (!value || !AcceptEndOfCall(tokens)) return std::nullopt;
  Excerpt sql = key->Part(0, 0);
  // Quotes would become part of the value, and backticks do not.
  sql.AppendFor(fmt::format("SET {} = {}", Quote(key->text()), statements::EscapeVariables(Quote(*value))), *key, 0);
  return sql;
}

bool IsOfIPython(const PythonToken& token) { return token.text.starts_with('%') || token.text.starts_with('!'); }

Step OmissionOfMagic(const Excerpt& code, const PythonToken& line) {
  const std::string_view shown = line.text.starts_with("%run") ? line.text : Split(line.text, ' ')[0];
  return {code.Part(line.offset, 0), "passed over " + Quote(shown), StepKind::kOmission};
}

/// Reads the lines of one cell in turn.
class PythonCellReader {
 public:
  PythonCellReader(const Excerpt& code, std::vector<Step>& steps) : code_(code), steps_(steps) {}

  void Read(const PythonLine& line, bool is_certain) {
    const PythonToken& first = line.tokens.front();
    if (IsOfIPython(first)) {
      steps_.push_back(OmissionOfMagic(code_, first));
      return;
    }
    bool does_more = false;
    for (PythonTokens rest = line.tokens; !rest.empty();) {
      if (ReadCall(rest, is_certain)) continue;
      // Skipping display() or show() loses nothing, since the result of the SQL is printed anyway.
      does_more = does_more || !(rest[0].is_string || IsAmong(rest[0].text, {"display", "show", "(", ")", ".", ";"}));
      // `other.spark` is not known to be the session.
      if (!AcceptPython(rest, {".", "spark"})) rest = rest.subspan(1);
    }
    if (does_more && !IsAmong(first.text, {"import", "from"}) && !std::exchange(has_other_code_, true))
      PassOver(first, "the cell's Python code");
  }

 private:
  bool ReadCall(PythonTokens& tokens, bool is_certain) {
    const PythonToken& start = tokens.front();
    const bool is_sql = AcceptPython(tokens, {"spark", ".", "sql", "("});
    if (!is_sql && !AcceptPython(tokens, {"spark", ".", "conf", ".", "set", "("})) return ReadDecorator(tokens);
    const char* call = is_sql ? "spark.sql" : "spark.conf.set";
    std::optional<Excerpt> sql = is_sql ? TakeSqlArgument(code_, tokens) : TakeSettingArguments(code_, tokens);
    if (!sql) {
      PassOver(start, fmt::format("a call of {} whose text Python would have to compute", call));
    } else if (!is_certain) {
      PassOver(start, fmt::format("a call of {} within a block or a condition", call));
    } else {
      steps_.push_back({std::move(*sql)});
    }
    return true;
  }

  bool ReadDecorator(PythonTokens& tokens) {
    const PythonToken& start = tokens.front();
    if (!AcceptPython(tokens, {"@", "fmlv", ".", "materialized_lake_view"})) return false;
    PassOver(start, "a view that is written in PySpark");
    return true;
  }

  void PassOver(const PythonToken& place, const std::string& what) {
    steps_.push_back({code_.Part(place.offset, 0), "passed over " + what, StepKind::kOmittedPython});
  }

  const Excerpt& code_;
  std::vector<Step>& steps_;
  bool has_other_code_ = false;
};

bool ExitsNotebook(PythonTokens tokens) {
  if (!AcceptPython(tokens, {"notebookutils"}) && !AcceptPython(tokens, {"mssparkutils"})) return false;
  return AcceptPython(tokens, {".", "notebook", ".", "exit", "("});
}

}  // namespace

void AddPythonCell(const Excerpt& code, std::vector<Step>& steps) {
  Excerpt kept = code.Part(0, 0);
  size_t copied = 0;
  for (const PythonLine& line : SplitPython(code.text()).value_or(std::vector<PythonLine>())) {
    const PythonToken& first = line.tokens.front();
    if (!IsOfIPython(first)) continue;
    steps.push_back(OmissionOfMagic(code, first));
    kept.Append(code.Part(copied, first.offset - copied));
    kept.AppendFor("pass", code, first.offset);
    copied = first.offset + first.text.size();
  }
  kept.Append(code.Part(copied));
  steps.push_back({.code = std::move(kept), .kind = StepKind::kPython});
}

bool AddPythonSteps(const Excerpt& code, std::vector<Step>& steps) {
  const std::optional<std::vector<PythonLine>> lines = SplitPython(code.text());
  if (!lines) {
    steps.push_back({code.Part(0, 0), "passed over a Python cell in which a string or a bracket is never closed",
                     StepKind::kOmittedPython});
    return true;
  }
  PythonCellReader reader(code, steps);
  for (const PythonLine& line : *lines) {
    const bool is_outermost = line.indent <= lines->front().indent;
    if (is_outermost && ExitsNotebook(line.tokens)) {
      steps.push_back({code.Part(line.tokens.front().offset, 0), "the notebook exits here", StepKind::kRemark});
      return false;
    }
    reader.Read(line, is_outermost && !HasCondition(line));
  }
  return true;
}

}  // namespace mlv::exchange
