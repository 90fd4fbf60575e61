#include "lake/side_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/clock.h"
#include "delta/statistics.h"
#include "engine/file_origin.h"
#include "lake/links.h"

namespace mlv::lake {

SideTable::SideTable(Lake& lake, storage::Place folder, Schema schema, delta::Properties properties)
    : folder_(std::move(folder)) {
  delta::Transaction table(delta::Log(folder_, lake.database()), nullptr);
  table.SetMetadata({.schema = std::move(schema), .properties = std::move(properties)});
  snapshot_ = table.Preview();
}

std::vector<SideFile> SideTable::Write(const engine::Query& rows, engine::Engine& engine) const {
  const engine::WriteTarget target{.location = folder_, .metadata = snapshot_->metadata()};
  std::vector<SideFile> files;
  for (const delta::AddFile& file : engine.Write(rows, {}, target).files) {
    files.push_back({.name = file.path, .size = file.size, .rows = delta::CountLiveRows(file).value_or(0)});
  }
  return files;
}

std::vector<SideFile> SideTable::Write(const engine::Query& rows, StagedCommit& commit) const {
  std::vector<SideFile> files = Write(rows, commit.engine());
  for (const SideFile& file : files) commit.Own(folder_.Child(file.name));
  return files;
}

std::shared_ptr<const engine::DeltaSource> SideTable::Read(const std::vector<SideFile>& files,
                                                           engine::RowAddress address) const {
  std::vector<delta::AddFile> added;
  added.reserve(files.size());
  for (const SideFile& file : files) {
    added.push_back({.path = file.name,
                     .size = file.size,
                     .stats = delta::FormatStatistics({.row_count = file.rows}, {}),
                     .tags = engine::TagsOfOwnFile({})});
  }
  return std::make_shared<engine::DeltaSource>(std::vector{folder_.Parent().name()}, snapshot_, std::move(added),
                                               address);
}

Schema NumberedColumns(const plan::Columns& columns) {
  Schema schema;
  for (const plan::Column& column : columns)
    schema.push_back({.name = fmt::format("c{}", schema.size()), .type = column.type});
  return schema;
}

std::set<std::string> NamesOf(const std::vector<SideFile>& files) {
  std::set<std::string> names;
  for (const SideFile& file : files) names.insert(file.name);
  return names;
}

bool AreIntact(const storage::Place& folder, const std::vector<SideFile>& files) {
  return std::ranges::all_of(files, [&](const SideFile& file) {
    const std::optional<storage::FileStatus> status = folder.Child(file.name).Stat();
    return status && status->size == file.size;
  });
}

void DeleteSideFiles(const storage::Place& folder, const std::set<std::string>& needed,
                     const std::set<std::string>& superseded) {
  if (!folder.Exists() || folder.IsLink()) return;
  std::vector<storage::Place> unneeded;
  for (const storage::Entry& entry : folder.List()) {
    if (entry.is_folder || needed.contains(entry.name)) continue;
    // A newer file may be that of a refresh which is still running, or be read by a query.
    const std::optional<storage::FileStatus> status = folder.Child(entry.name).Stat();
    const bool is_abandoned = status && status->modified_micros < NowMicros() - kMicrosPerHour;
    if (is_abandoned || superseded.contains(entry.name)) unneeded.push_back(folder.Child(entry.name));
  }
  if (unneeded.empty() || FindLink(folder.Parent())) return;
  for (const storage::Place& file : unneeded) file.Delete();
}

}  // namespace mlv::lake
