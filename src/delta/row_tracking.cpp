#include "delta/row_tracking.h"

#include <array>

#include "base/error_code.h"
#include "base/json.h"
#include "base/uuid.h"
#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "delta/json_writer.h"
#include "delta/properties.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

constexpr const char* kRowTrackingDomain = "delta.rowTracking";
constexpr const char* kHighestRowIdKey = "rowIdHighWaterMark";

/// The property that names each hidden column, and how such a name begins.
constexpr auto kRowIdColumns = std::to_array<std::pair<const char*, const char*>>(
    {{"delta.rowTracking.materializedRowIdColumnName", "_row-id-col-"},
     {"delta.rowTracking.materializedRowCommitVersionColumnName", "_row-commit-version-col-"}});

int64_t HighestRowId(const Snapshot* table) {
  if (table == nullptr || !table->domains().contains(kRowTrackingDomain)) return -1;
  return Decode(table->domains().at(kRowTrackingDomain).configuration, "the table's record of its row ids",
                [](const Json& json) { return NumberAt(json, kHighestRowIdKey); });
}

}  // namespace

bool KeepsRowIds(const Metadata& metadata) { return IsEnabled(metadata, "delta.enableRowTracking"); }

void NameRowIdColumns(Metadata& metadata, const Metadata* previous) {
  for (const auto& [property, prefix] : kRowIdColumns) {
    if (previous != nullptr && previous->properties.contains(property))
      metadata.properties[property] = previous->properties.at(property);
    if (KeepsRowIds(metadata)) metadata.properties.try_emplace(property, prefix + NewUuid());
  }
}

Metadata WithRowIdColumns(Metadata table) {
  for (const auto& [property, prefix] : kRowIdColumns) {
    if (!table.properties.contains(property))
      throw Error(ErrorCode::kDeltaInvalidLog,
                  fmt::format("the table tracks its rows, but lacks the property {}", property));
    Field& column = table.schema.emplace_back(Field{.name = table.properties.at(property), .type = TypeId::kLong});
    SetAnnotation(column, kPhysicalNameKey, JsonText(column.name));
  }
  return table;
}

void AssignRowIds(Actions& actions, std::span<const size_t> files, const Log& log, const Snapshot* previous,
                  Version version) {
  if (files.empty()) return;
  int64_t highest = HighestRowId(previous);
  for (const size_t index : files) {
    AddFile& file = actions.adds[index];
    file.base_row_id = highest + 1;
    file.row_commit_version = version;
    highest += CountStoredRows(log, file);
  }
  std::erase_if(actions.domains, [](const DomainMetadata& action) { return action.domain == kRowTrackingDomain; });
  actions.domains.push_back({.domain = kRowTrackingDomain, .configuration = Dump({{kHighestRowIdKey, highest}})});
}

}  // namespace mlv::delta
