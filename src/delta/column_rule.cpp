#include "delta/column_rule.h"

#include "base/json.h"
#include "base/value_text.h"

namespace mlv::delta {
namespace {

constexpr const char* kDefaultKey = "CURRENT_DEFAULT";
constexpr const char* kGenerationKey = "delta.generationExpression";
constexpr const char* kIdentityStartKey = "delta.identity.start";
constexpr const char* kIdentityStepKey = "delta.identity.step";
constexpr const char* kIdentityMarkKey = "delta.identity.highWaterMark";
constexpr const char* kIdentityValuesKey = "delta.identity.allowExplicitInsert";

}  // namespace

ColumnRule RuleOf(const Field& column) {
  if (column.metadata.empty()) return {};
  const Json json = Json::parse(column.metadata);
  const auto number = [&](const char* key) { return ParseInteger(JsonAt(json, {key}).dump()); };
  ColumnRule rule{.default_sql = StringAt(json, {kDefaultKey}), .generated_sql = StringAt(json, {kGenerationKey})};
  if (!json.contains(kIdentityStartKey)) return rule;
  rule.identity = {.start = number(kIdentityStartKey).value_or(1),
                   .step = number(kIdentityStepKey).value_or(1),
                   .allows_explicit_insert = IsTrueAt(json, {kIdentityValuesKey}),
                   .high_water_mark = number(kIdentityMarkKey)};
  return rule;
}

void SetRule(Field& column, const ColumnRule& rule) {
  Json json = Json::object();
  const Json before = column.metadata.empty() ? json : Json::parse(column.metadata);
  for (const auto& [key, value] : before.items()) {
    if (!IsAnnotationOfRule(key)) json[key] = value;
  }
  if (!rule.default_sql.empty()) json[kDefaultKey] = rule.default_sql;
  if (!rule.generated_sql.empty()) json[kGenerationKey] = rule.generated_sql;
  if (const std::optional<Identity>& identity = rule.identity) {
    json[kIdentityStartKey] = identity->start;
    json[kIdentityStepKey] = identity->step;
    json[kIdentityValuesKey] = identity->allows_explicit_insert;
    if (identity->high_water_mark) json[kIdentityMarkKey] = *identity->high_water_mark;
  }
  column.metadata = json.empty() ? "" : Dump(json);
}

bool IsAnnotationOfRule(const std::string& key) {
  return key == kDefaultKey || key == kGenerationKey || key.starts_with("delta.identity.");
}

}  // namespace mlv::delta
