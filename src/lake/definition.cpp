#include "lake/definition.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/properties.h"
#include "lake/documents.h"
#include "sql/parser.h"

namespace mlv::lake {
namespace {

bool IsMarkOfFabric(std::string_view key) { return ToLower(key).starts_with("fabric.source."); }

}  // namespace

std::vector<ObjectName> Definition::Inputs() const {
  std::vector<ObjectName> inputs;
  if (files) inputs.push_back({.name = files->location});
  for (const std::string& folder : folders) inputs.push_back({.name = folder});
  return Concatenate(std::move(inputs), sources);
}

bool TurnsNamesIntoValues(const Definition& definition) {
  return sql::TurnsNamesIntoValues(definition.query) ||
         std::ranges::any_of(definition.flows, sql::TurnsNamesIntoValues, &Flow::body) ||
         std::ranges::any_of(definition.constraints, sql::TurnsNamesIntoValues, &Constraint::rule);
}

std::string MeaningOf(Definition definition) {
  const bool keeps_case = TurnsNamesIntoValues(definition);
  definition.query = sql::CanonicalSql(definition.query, keeps_case);
  for (Flow& flow : definition.flows) flow.body = sql::CanonicalSql(flow.body, keeps_case);
  if (definition.freeze) definition.freeze->condition = sql::CanonicalSql(definition.freeze->condition);
  for (Constraint& constraint : definition.constraints) constraint.rule = sql::CanonicalSql(constraint.rule);
  definition.lake_name.clear();
  definition.column_comments.clear();
  return EncodeDefinition(definition);
}

void StoreDefinition(const Definition& definition, delta::Properties& properties) {
  const bool needs_history = definition.keeps_history() || !definition.declared_columns.empty();
  properties[kFormatProperty] = std::to_string(needs_history ? kFormatWithHistory : kFormatVersion);
  properties[kDefinitionProperty] = EncodeDefinition(definition);
}

void SetAutomaticVectors(delta::Properties& view) { view[kVectorsProperty] = view[kAutomaticVectorsProperty] = "true"; }

void InheritAutomaticVectors(const delta::Properties& replaced, delta::Properties& view) {
  const bool has_them = replaced.contains(kVectorsProperty) && !DeclaredProperties(replaced).contains(kVectorsProperty);
  if (has_them && !view.contains(kVectorsProperty)) SetAutomaticVectors(view);
}

delta::Properties DeclaredProperties(delta::Properties properties) {
  // If ALTER TABLE has turned automatic deletion vectors off since, the property counts as declared.
  if (properties.erase(kAutomaticVectorsProperty) != 0 && delta::PropertyText(properties, kVectorsProperty) == "true")
    properties.erase(kVectorsProperty);
  for (const char* key : {kFormatProperty, kDefinitionProperty, kCommitProperty, "delta.columnMapping.maxColumnId",
                          "delta.inCommitTimestampEnablementVersion", "delta.inCommitTimestampEnablementTimestamp"})
    properties.erase(key);
  return properties;
}

bool IsMarkedSensitive(const delta::Properties& view) {
  const auto found = view.find(kSensitiveProperty);
  if (found == view.end() || EqualsIgnoreCase(found->second, "false")) return false;
  if (EqualsIgnoreCase(found->second, "true")) return true;
  throw Error(ErrorCode::kInvalidProperty,
              fmt::format("{} must be true or false, not {}", kSensitiveProperty, QuoteString(found->second)));
}

Error WithholdValues(const Error& error) {
  const std::string message = error.MessageWithoutValues();
  if (message == error.message()) return error;
  // The hint may quote values too.
  ErrorDetails details = error.details();
  details.message = details.without_values = message;
  details.hint =
      fmt::format("The rest is withheld, since it may show a value of a view that has {}.", kSensitiveProperty);
  return Error(std::move(details));
}

bool IsPrivate(const delta::Properties& object) {
  return EqualsIgnoreCase(delta::PropertyText(object, kPrivateProperty), "true");
}

bool IsManagedByFabric(const delta::Properties& table) {
  return std::ranges::any_of(table, [](const auto& property) { return IsMarkOfFabric(property.first); });
}

void RefuseManagedByFabric(const delta::Properties& table, std::string_view name) {
  if (!IsManagedByFabric(table)) return;
  throw Error({.code = ErrorCode::kViewIsReadOnly,
               .message = fmt::format("{} is a materialized lake view that Fabric manages, and can only be read", name),
               .hint = "Change or drop it in Fabric, or build your view under another name."});
}

void RefuseReservedProperty(std::string_view key) {
  if (IsMarkOfFabric(key)) {
    throw Error({.code = ErrorCode::kInvalidProperty,
                 .message = fmt::format("the property {} is reserved", Quote(key)),
                 .hint = "It marks a view that Fabric manages, which LakeViews could never change or drop again."});
  }
  constexpr std::array kForUsers = {kTagsProperty,      kAreaProperty,          kRefreshProperty,
                                    kSensitiveProperty, kChangedFilesProperty,  kTargetLagProperty,
                                    kMaxAgeProperty,    kOwnerProperty,         kEngineProperty,
                                    kLayoutProperty,    kRepeatedFilesProperty, kBadFilesProperty,
                                    kPrivateProperty,   kMaterializedProperty,  delta::kPartitionTimeZoneProperty};
  if (!ToLower(key).starts_with("mlv.") || std::ranges::count(kForUsers, key) > 0) return;
  throw Error({.code = ErrorCode::kInvalidProperty,
               .message = fmt::format("the property {} is reserved", Quote(key)),
               .hint = fmt::format("Of the keys that start with mlv., you can set {}.", fmt::join(kForUsers, ", "))});
}

}  // namespace mlv::lake
