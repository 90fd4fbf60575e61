#include "exchange/dbt/test_rules.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/append.h"
#include "base/text.h"
#include "exchange/dbt/dialect.h"
#include "exchange/sql_text.h"
#include "sql/parser.h"

namespace mlv::exchange {
namespace {

std::string TestSetting(const SortedJson& test, std::string_view key) {
  std::string text = ToLower(StringAt(test, {"config", key}));
  std::erase(text, ' ');
  return text;
}

bool MeansAnyRow(const std::string& threshold) { return threshold.empty() || threshold == "!=0" || threshold == ">0"; }

bool CountsRows(const SortedJson& test) {
  const std::string count = TestSetting(test, "fail_calc");
  return count.empty() || count == "count(*)";
}

const SortedJson& ArgumentOfTest(const SortedJson& test, std::string_view key) {
  return JsonAt(test, {"test_metadata", "kwargs", key});
}

/// Formats a value as Jinja prints it.
std::string TextOfArgument(const SortedJson& value) {
  if (value.is_boolean()) return value.get<bool>() ? "True" : "False";
  if (value.is_null()) return "None";
  return value.is_string() ? value.get<std::string>() : value.dump();
}

bool IsOneName(const std::string& sql) {
  const std::vector<sql::Token> tokens = TokensOf(sql);
  return tokens.size() == 1 && tokens[0].IsName();
}

/// Returns the name of one of dbt's built-in tests, such as "unique", or an empty string for any other test.
std::string KindOfTest(const SortedJson& test) {
  const std::string kind = StringAt(test, {"test_metadata", "name"});
  return std::ranges::count(StringsAt(test, {"depends_on", "macros"}), "macro.dbt.test_" + kind) > 0 ? kind : "";
}

/// Returns the condition of an accepted_values test. It is TRUE for the rows that pass, including those with NULL.
std::string IsAcceptedSql(const Manifest& manifest, const SortedJson& test, const std::string& column) {
  const bool is_quoted = ArgumentOfTest(test, "quote") != SortedJson(false);
  bool are_words = true;
  std::vector<std::string> values;
  for (const SortedJson& value : ArgumentOfTest(test, "values")) {
    const std::string text = TextOfArgument(value);
    are_words = are_words && !value.is_boolean() && (text.empty() || (!IsDigit(text[0]) && text[0] != '-'));
    values.push_back(manifest.Translate(is_quoted ? "'" + text + "'" : text));
  }
  if (!is_quoted) return fmt::format("({} IN ({})) IS NOT FALSE", column, fmt::join(values, ", "));
  if (are_words || SpeaksSparkSql(manifest.adapter()))
    return fmt::format("{0} IS NULL OR {0} IN ({1})", column, fmt::join(values, ", "));
  // Other databases convert '5' to the column's type. Spark's = does so too, but its IN would compare as text.
  return fmt::format("{0} IS NULL OR {0} = {1}", column, fmt::join(values, fmt::format(" OR {} = ", column)));
}

/// Makes the rules for warn_if and error_if. `failures` is an aggregate that counts the rows of dbt's test query.
std::vector<lake::Constraint> RulesOfThresholds(const SortedJson& test, const std::string& failures) {
  const std::string name = StringAt(test, {"name"});
  const auto rule = [&](std::string_view key) {
    return fmt::format("CHECK (NOT ({} {}))", failures, StringAt(test, {"config", key}));
  };
  if (OnlyWarns(test)) return {{name, rule("warn_if"), MismatchAction::kWarn}};
  return {{name, rule("error_if"), MismatchAction::kFail}, {name + "_warning", rule("warn_if"), MismatchAction::kWarn}};
}

// A rule must parse, and have neither Jinja, which dbt would render later, nor a subquery, which a CHECK cannot take.
bool IsSoundRule(const lake::Constraint& constraint) {
  sql::ParseRule(constraint.rule);
  return constraint.rule.find("{{") == std::string::npos && constraint.rule.find("{%") == std::string::npos &&
         std::ranges::none_of(TokensOf(constraint.rule), [](const sql::Token& token) { return token.Is("SELECT"); });
}

std::vector<lake::Constraint> RuleOfTest(const SortedJson& test, const std::string& rule) {
  if (rule.empty() || !HasNoThreshold(test)) return {};
  return {{StringAt(test, {"name"}), rule, OnlyWarns(test) ? MismatchAction::kWarn : MismatchAction::kFail}};
}

std::string UniqueRuleOf(const std::string& column, const std::string& filter) {
  if (filter.empty() && IsOneName(column)) return fmt::format("UNIQUE ({})", column);
  const std::string key = filter.empty() ? column : fmt::format("CASE WHEN {} THEN {} END", filter, column);
  return fmt::format("CHECK (count({0}) = count(DISTINCT {0}))", key);
}

}  // namespace

bool OnlyWarns(const SortedJson& test) { return TestSetting(test, "severity") == "warn"; }

bool HasNoThreshold(const SortedJson& test) {
  return CountsRows(test) && MeansAnyRow(TestSetting(test, OnlyWarns(test) ? "warn_if" : "error_if"));
}

std::string SubjectOfTest(const SortedJson& test) {
  if (!test.contains("test_metadata")) return "";
  // Older manifests have no attached_node.
  if (!test.contains("attached_node") && ParentsOf(test).size() == 1) return ParentsOf(test)[0];
  return StringAt(test, {"attached_node"});
}

std::vector<lake::Constraint> TestRules::Convert(const SortedJson& test) try {
  const std::string kind = KindOfTest(test);
  std::string column = manifest_.Translate(StringAt(test, {"test_metadata", "kwargs", "column_name"}));
  if (!IsOneName(column)) column = "(" + column + ")";
  const std::string filter = manifest_.Translate(StringAt(test, {"config", "where"}));
  std::vector<lake::Constraint> rules;
  if (kind == "unique") {
    rules = RuleOfTest(test, UniqueRuleOf(column, filter));
  } else if (kind == "relationships" && filter.empty() && HasNoThreshold(test)) {
    rules = RuleOfTest(test, ForeignKeyOf(test, column));
  } else if (kind == "not_null" || (kind == "accepted_values" && ArgumentOfTest(test, "values").is_array())) {
    std::string passes = kind == "not_null" ? column + " IS NOT NULL" : IsAcceptedSql(manifest_, test, column);
    if (!filter.empty()) passes += fmt::format(" OR ({}) IS NOT TRUE", filter);
    rules = RuleOfTest(test, fmt::format("CHECK ({})", passes));
    if (rules.empty() && CountsRows(test) && JsonAt(test, {"config", "limit"}).is_null()) {
      rules = RulesOfThresholds(
          test, kind == "not_null" ? fmt::format("count_if(NOT ({}))", passes)
                                   : fmt::format("count(DISTINCT CASE WHEN NOT ({}) THEN {} END)", passes, column));
    }
  }
  if (!std::ranges::all_of(rules, IsSoundRule)) rules.clear();
  return rules;
} catch (const Error&) {
  return {};
}

std::string TestRules::ForeignKeyOf(const SortedJson& test, const std::string& column) {
  const std::string child = SubjectOfTest(test);
  std::vector<std::string> others = ParentsOf(test);
  std::erase(others, child);
  const std::string target = TextOfArgument(ArgumentOfTest(test, "to"));
  const std::string field = manifest_.Translate(TextOfArgument(ArgumentOfTest(test, "field")));
  const bool names_node = target.starts_with("ref(") || target.starts_with("source(");
  if (!names_node || others.size() > 1 || !IsOneName(column) || !IsOneName(field)) return "";
  const std::string parent = others.empty() ? child : others[0];
  // A foreign key's parent is built first, which is impossible if the parent reads the child.
  if (!IsRelation(manifest_.Node(parent)) || (parent != child && Reads(parent, child))) return "";
  key_parents_[child].push_back(parent);
  return fmt::format("FOREIGN KEY ({}) REFERENCES {} ({})", column, NameOfRelation(manifest_.Node(parent)).ToSql(),
                     field);
}

bool TestRules::Reads(const std::string& reader, const std::string& source) const {
  std::set<std::string> seen;
  for (std::vector<std::string> waiting{reader}; !waiting.empty();) {
    const std::string id = waiting.back();
    waiting.pop_back();
    if (!seen.insert(id).second) continue;
    Append(waiting, ParentsOf(manifest_.Node(id)));
    if (key_parents_.contains(id)) Append(waiting, key_parents_.at(id));
  }
  return seen.contains(source);
}

}  // namespace mlv::exchange
