#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "base/text.h"
#include "sql/lexer.h"
#include "statements/execute.h"

namespace mlv::statements {
namespace {

constexpr const char* kAnsiKey = "spark.sql.ansi.enabled";
constexpr const char* kTimeZoneKey = "spark.sql.session.timeZone";

/// Unquotes a value that is exactly one quoted string, and returns any other value as it is.
std::string WithoutQuotes(const std::string& value) {
  if (!value.starts_with('\'') && !value.starts_with('"')) return value;
  const sql::Token first = sql::Lexer(value, 0).Next();
  return first.text == value ? sql::Unquote(first) : value;
}

void ShowSettings(const Context& context, const std::optional<std::string>& wanted) {
  std::vector<Row> rows;
  for (const auto& [key, value] : context.session().AllSettings()) {
    if (!wanted || EqualsIgnoreCase(*wanted, key)) rows.push_back({Value(key), Value(value)});
  }
  if (wanted && rows.empty()) rows.push_back({Value(*wanted), Value("<undefined>")});
  context.Show(TextColumns({"key", "value"}), rows);
}

bool ParseSwitch(std::string_view key, std::string_view value) {
  if (EqualsIgnoreCase(value, "true")) return true;
  if (EqualsIgnoreCase(value, "false")) return false;
  throw Error(ErrorCode::kInvalidSetting, fmt::format("{} must be true or false, not {}", key, QuoteString(value)));
}

// Whether the setting would change Spark's results. Most of Spark's settings only tune how it runs.
bool ChangesMeaning(const std::string& key) {
  constexpr std::array<std::string_view, 8> kPrefixes{"spark.sql.legacy.",
                                                      "spark.sql.ansi.",
                                                      "spark.sql.casesensitive",
                                                      "spark.sql.decimaloperations.",
                                                      "spark.sql.mapkeydeduppolicy",
                                                      "spark.sql.parser.",
                                                      "spark.sql.storeassignmentpolicy",
                                                      "spark.sql.timestamptype"};
  // The rebase modes are about files that Spark 2 reads or wrote.
  return key.find("rebasemode") == std::string::npos &&
         std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return key.starts_with(prefix); });
}

void ReportNoEffect(Output& output, const std::string& key) {
  const std::string text = fmt::format("the setting {} has no effect in LakeViews", key);
  if (ChangesMeaning(ToLower(key))) {
    output.Warn(text + ", so results are those of Spark's default");
  } else if (ToLower(key).starts_with("spark.")) {
    // A key outside "spark." is meant as a `${name}` variable, and needs no note.
    output.Note(text);
  }
}

}  // namespace

std::map<std::string, std::string> SessionState::AllSettings() const {
  std::map<std::string, std::string> all = other_settings;
  all[kAnsiKey] = settings.ansi ? "true" : "false";
  all[kTimeZoneKey] = settings.time_zone;
  return all;
}

void Execute(Context& context, const ast::Use& statement) {
  context.session().schema = context.GetSchema(statement.schema);
}

void Execute(Context& context, const ast::Set& statement) {
  if (!statement.key || !statement.value) {
    ShowSettings(context, statement.key);
    return;
  }
  SessionState& session = context.session();
  const std::string value = WithoutQuotes(*statement.value);
  if (EqualsIgnoreCase(*statement.key, kAnsiKey)) {
    session.settings.ansi = ParseSwitch(kAnsiKey, value);
  } else if (EqualsIgnoreCase(*statement.key, kTimeZoneKey)) {
    TimeZone::Get(value);
    session.settings.time_zone = value;
  } else {
    const std::string key = ToLower(*statement.key);
    const bool has_effect = key.starts_with(kDefaultPropertyPrefix) || key == kViewVectorsKey ||
                            EqualsIgnoreCase(key, kOverwriteModeKey) || EqualsIgnoreCase(key, kAutoMergeKey) ||
                            EqualsIgnoreCase(key, kRetentionCheckKey);
    // As in Spark, a variable keeps its quotes, so that `${name}` can stand for a whole string.
    session.other_settings[key] = has_effect ? value : *statement.value;
    if (!has_effect) ReportNoEffect(context.output(), *statement.key);
  }
}

void Execute(Context& context, const ast::Reset& statement) {
  SessionState& session = context.session();
  const plan::Settings defaults;
  const auto resets = [&](std::string_view key) { return !statement.key || EqualsIgnoreCase(*statement.key, key); };
  if (resets(kAnsiKey)) session.settings.ansi = defaults.ansi;
  if (resets(kTimeZoneKey)) session.settings.time_zone = defaults.time_zone;
  std::erase_if(session.other_settings, [&](const auto& setting) { return resets(setting.first); });
}

}  // namespace mlv::statements
