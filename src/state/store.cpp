#include "state/store.h"

#include <algorithm>

#include "base/append.h"
#include "delta/deletion_vectors.h"
#include "delta/statistics.h"
#include "engine/file_origin.h"
#include "lake/lake.h"
#include "lake/layout.h"

namespace mlv::state {

Store::Store(lake::Lake& lake, storage::Place folder, const Kind& kind, Schema schema, const std::string& label)
    : folder_(std::move(folder)), kind_(kind), name_{folder_.Parent().name()} {
  if (!label.empty()) name_.push_back(label);
  delta::Metadata metadata{.schema = std::move(schema)};
  if (kind.target_file_size != nullptr) metadata.properties["delta.targetFileSize"] = kind.target_file_size;
  delta::Transaction table(delta::Log(folder_, lake.database()), nullptr);
  table.SetMetadata(std::move(metadata));
  const delta::SnapshotPtr preview = table.Preview();
  delta::Actions actions{.protocol = preview->protocol(), .metadata = preview->metadata()};
  // The names of indexes depend on the id, so it must be the same in every refresh.
  actions.metadata->id = kind.folder;
  snapshot_ = delta::Snapshot::Preview(folder_, nullptr, actions);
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
         .tags = engine::TagsOfOwnFile({}),
         .deletion_vector = file.deleted});
  }
  return std::make_shared<engine::DeltaSource>(name_, snapshot_, std::move(added), address);
}

incremental::Change Store::ReadNet(const Files& files) const {
  const plan::PlanPtr scan = plan::MakeScan(Read(files));
  const incremental::Change stored{
      .rows = scan, .weight = scan->columns.back(), .has_insertions = true, .has_unit_weights = false};
  // A single file has no rows that cancel each other.
  return files.size() > 1 ? incremental::Net(stored) : stored;
}

Files Store::Remove(Files files, const write::RowAddresses& rows, const FileOwner& owner) const {
  if (rows.empty()) return files;
  std::vector<delta::RowSet> deleted;
  for (const auto& [position, numbers] : rows) {
    deleted.push_back(delta::ReadDeletedRows(folder_, {.deletion_vector = files.at(position).deleted}));
    deleted.back() |= numbers;
  }
  const delta::WrittenVectors written = delta::WriteDeletionVectors(folder_, deleted);
  owner(written.file);
  auto vector = written.vectors.begin();
  for (const auto& [position, numbers] : rows) files[position].deleted = *vector++;
  return files;
}

Files Store::Merge(Files files, engine::Engine& engine, const FileOwner& owner) const {
  // A large file is worth writing again only if other files may cancel its rows.
  constexpr int64_t kSmallBytes = int64_t{4} << 20U;
  const auto count_deleted = [](const lake::StateFile& file) { return file.deleted ? file.deleted->cardinality : 0; };
  std::erase_if(files, [&](const lake::StateFile& file) { return file.deleted && count_deleted(file) == file.rows; });
  const auto is_small = [&](const lake::StateFile& file) { return kind_.has_weights || file.size < kSmallBytes; };
  const bool are_many = std::ranges::count_if(files, is_small) > std::max<int64_t>(engine.thresholds().state_files, 1);
  const auto is_merged = [&](const lake::StateFile& file) {
    return is_small(file) ? are_many : 2 * count_deleted(file) > file.rows;
  };
  Files merged;
  std::ranges::copy_if(files, std::back_inserter(merged), is_merged);
  if (merged.empty()) return files;
  std::erase_if(files, is_merged);
  const plan::PlanPtr rows = kind_.has_weights ? ReadNet(merged).rows : plan::MakeScan(Read(merged));
  return Concatenate(std::move(files), Append({.plan = rows}, engine, owner));
}

NewFiles::~NewFiles() {
  try {
    KeepOnly({});
    if (!lake::HasLog(view_)) lake::DeleteIfNoFiles(view_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no record names these files, so they do no harm
  }
}

void NewFiles::KeepOnly(const std::set<std::string>& names) {
  const auto is_unwanted = [&](const storage::Place& file) { return !names.contains(file.name()); };
  for (const storage::Place& file : files_) {
    if (is_unwanted(file)) file.Delete();
  }
  std::erase_if(files_, is_unwanted);
}

void NewFiles::HandOver(write::StagedCommit& commit) {
  for (storage::Place& file : std::exchange(files_, {})) commit.Own(std::move(file));
}

std::set<std::string> NamesOf(const Files& files) {
  std::set<std::string> names;
  for (const lake::StateFile& file : files) {
    names.insert(file.name);
    if (file.deleted) names.insert(delta::VectorPath({}, file.deleted).value());
  }
  return names;
}

bool AreIntact(const storage::Place& folder, const Files& files) {
  return std::ranges::all_of(files, [&](const lake::StateFile& file) {
    const std::optional<storage::FileStatus> status = folder.Child(file.name).Stat();
    return status && status->size == file.size &&
           (!file.deleted || folder.Child(delta::VectorPath(folder, file.deleted).value()).Exists());
  });
}

}  // namespace mlv::state
