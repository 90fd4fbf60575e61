#include "delta/change_feed.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "delta/json_writer.h"
#include "delta/properties.h"
#include "delta/schema_json.h"

namespace mlv::delta {
namespace {

constexpr const char* kChangeTypeColumn = "_change_type";

/// Other writers may derive the feed by comparing rows, which loses count of equal ones.
bool WritesExactFeed(std::string_view engine) {
  return engine.starts_with("LakeViews") || engine.starts_with("Apache-Spark") || engine.starts_with("Databricks");
}

}  // namespace

bool HasChangeFeed(const Metadata& metadata) { return IsEnabled(metadata, "delta.enableChangeDataFeed"); }

void CheckChangeFeedColumns(const Metadata& metadata) {
  if (!HasChangeFeed(metadata)) return;
  for (const char* name : {kChangeTypeColumn, "_commit_version", "_commit_timestamp"}) {
    if (!FindField(metadata.schema, name)) continue;
    throw Error({.code = ErrorCode::kDuplicateColumn,
                 .message = fmt::format("the change data feed has a column {} of its own", Quote(name)),
                 .hint = "Rename the column, or leave delta.enableChangeDataFeed off."});
  }
}

Metadata ChangeFileMetadata(Metadata table) {
  Field change_type{.name = kChangeTypeColumn, .type = TypeId::kString};
  SetAnnotation(change_type, kPhysicalNameKey, JsonText(kChangeTypeColumn));
  table.schema.push_back(std::move(change_type));
  return table;
}

ChangeDataFile AsChangeFile(const AddFile& written) {
  return {.path = fmt::format("{}/{}", kChangeDataFolder, written.path),
          .partition_values = written.partition_values,
          .size = written.size};
}

SnapshotPtr ChangeFileTable(const Snapshot& table) {
  const Actions actions{.protocol = table.protocol(), .metadata = ChangeFileMetadata(table.metadata())};
  return Snapshot::Replay(table.location(), nullptr, {actions}, table.version(), std::nullopt);
}

std::vector<AddFile> TakeChangeFiles(Actions& commit, const Snapshot& table) {
  // `_change_type` has no field id, and a table may have a column of that name once the feed is off.
  if (!WritesExactFeed(commit.info.engine) || ColumnMappingOf(table.metadata()) == ColumnMapping::kId ||
      FindField(table.schema(), kChangeTypeColumn)) {
    return {};
  }
  int64_t saved_bytes = 0;
  for (const AddFile& file : commit.adds) {
    // Comparing the old and the new deletion vector gives the change just as exactly.
    if (file.deletion_vector) return {};
    saved_bytes += file.size;
  }
  for (const RemoveFile& file : commit.removes) saved_bytes += file.size.value_or(0);
  std::vector<AddFile> files;
  for (const ChangeDataFile& file : commit.change_files) {
    files.push_back({.path = file.path, .partition_values = file.partition_values, .size = file.size});
    if (!IsStored(table.location(), files.back())) return {};
    saved_bytes -= file.size;
  }
  if (files.empty() || saved_bytes <= 0) return {};
  for (AddFile& file : commit.adds) file.data_change = false;
  for (RemoveFile& file : commit.removes) file.data_change = false;
  return files;
}

}  // namespace mlv::delta
