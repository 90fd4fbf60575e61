#include "state/store.h"

#include <algorithm>

#include "base/append.h"
#include "delta/statistics.h"
#include "engine/engine.h"
#include "engine/file_origin.h"

namespace mlv::state {

Store::Store(lake::Lake& lake, storage::Place folder, const Kind& kind, Schema schema)
    : folder_(std::move(folder)), kind_(kind) {
  delta::Metadata metadata{.schema = std::move(schema)};
  if (kind.target_file_size != nullptr) metadata.properties["delta.targetFileSize"] = kind.target_file_size;
  delta::Transaction table(delta::Log(folder_, lake.database()), nullptr);
  table.SetMetadata(std::move(metadata));
  snapshot_ = table.Preview();
}

Files Store::Append(const engine::Query& rows, engine::Engine& engine, const FileOwner& owner) const {
  const engine::WriteTarget target{.location = folder_, .metadata = snapshot_->metadata()};
  Files files;
  for (const delta::AddFile& file : engine.Write(rows, {}, target).files) {
    owner(folder_.Child(file.path));
    files.push_back({.name = file.path,
                     .size = file.size,
                     .rows = delta::CountLiveRows(file).value_or(0),
                     .statistics = kind_.keeps_bounds ? file.stats : ""});
  }
  return files;
}

plan::TablePtr Store::Read(const Files& files, engine::RowAddress address) const {
  std::vector<delta::AddFile> added;
  added.reserve(files.size());
  for (const lake::StateFile& file : files) {
    added.push_back(
        {.path = file.name,
         .size = file.size,
         .stats = file.statistics.empty() ? delta::FormatStatistics({.row_count = file.rows}, {}) : file.statistics,
         .tags = engine::TagsOfOwnFile({})});
  }
  return std::make_shared<engine::DeltaSource>(std::vector{folder_.Parent().name()}, snapshot_, std::move(added),
                                               address);
}

incremental::Change Store::ReadNet(const Files& files) const {
  const plan::PlanPtr scan = plan::MakeScan(Read(files));
  const incremental::Change stored{
      .rows = scan, .weight = scan->columns.back(), .has_insertions = true, .has_unit_weights = false};
  // A lone file has no rows to take back.
  return files.size() > 1 ? incremental::Net(stored) : stored;
}

Files Store::Merge(Files files, engine::Engine& engine, const FileOwner& owner) const {
  // A large file is worth writing again only if other files may cancel its rows.
  constexpr int64_t kSmallBytes = int64_t{4} << 20U;
  const auto is_merged = [&](const lake::StateFile& file) { return kind_.has_weights || file.size < kSmallBytes; };
  Files merged;
  std::ranges::copy_if(files, std::back_inserter(merged), is_merged);
  if (std::ssize(merged) <= std::max<int64_t>(engine.thresholds().state_files, 1)) return files;
  std::erase_if(files, is_merged);
  const plan::PlanPtr rows = kind_.has_weights ? ReadNet(merged).rows : plan::MakeScan(Read(merged));
  return Concatenate(std::move(files), Append({.plan = rows}, engine, owner));
}

std::set<std::string> NamesOf(const Files& files) {
  std::set<std::string> names;
  for (const lake::StateFile& file : files) names.insert(file.name);
  return names;
}

bool AreIntact(const storage::Place& folder, const Files& files) {
  return std::ranges::all_of(files, [&](const lake::StateFile& file) {
    const std::optional<storage::FileStatus> status = folder.Child(file.name).Stat();
    return status && status->size == file.size;
  });
}

}  // namespace mlv::state
