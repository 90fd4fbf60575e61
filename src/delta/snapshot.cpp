#include "delta/snapshot.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <unordered_set>
#include <utility>

#include "base/append.h"
#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "delta/features.h"
#include "delta/paths.h"
#include "delta/statistics.h"

namespace mlv::delta {
namespace {

// Is given file actions from the newest to the oldest, and tells which is the latest action on each file.
class Reconciler {
 public:
  explicit Reconciler(const storage::Place& table) : table_(&table) {}

  /// Whether this is the first action on its file.
  template <typename File>
  bool Take(const File& file) {
    return seen_.insert(FileKey(*table_, file.path, file.deletion_vector)).second;
  }
  bool HasTaken(const AddFile& file) const { return seen_.contains(FileKey(*table_, file.path, file.deletion_vector)); }

 private:
  const storage::Place* table_;
  std::unordered_set<std::string> seen_;
};

}  // namespace

SnapshotPtr Snapshot::Replay(const storage::Place& location, const Snapshot* base, std::vector<Actions> steps,
                             Version version, std::optional<storage::FileStatus> entry) {
  auto snapshot = base == nullptr ? std::make_shared<Snapshot>() : std::make_shared<Snapshot>(*base);
  snapshot->location_ = location;
  snapshot->version_ = version;
  snapshot->entry_ = entry;
  snapshot->pending_.reset();

  const auto any_step = [&](auto member) {
    return base != nullptr ||
           std::ranges::any_of(steps, [&](const Actions& step) { return (step.*member).has_value(); });
  };
  if (!any_step(&Actions::protocol) || !any_step(&Actions::metadata)) {
    throw Error(ErrorCode::kDeltaInvalidLog, fmt::format("the log of the table at {} has no {} action", location.path(),
                                                         any_step(&Actions::protocol) ? "metaData" : "protocol"));
  }
  for (Actions& step : steps) {
    if (step.protocol) snapshot->protocol_ = *std::move(step.protocol);
    if (step.metadata) snapshot->metadata_ = *std::move(step.metadata);
    for (const AppTransaction& action : step.transactions) snapshot->transactions_[action.app_id] = action;
    for (const DomainMetadata& action : step.domains) snapshot->domains_[action.domain] = action;
  }
  std::erase_if(snapshot->domains_, [](const auto& domain) { return domain.second.removed; });
  CheckReadable(snapshot->protocol_, location);
  IgnoreMappingWithoutFeature(snapshot->protocol_, snapshot->metadata_, location);
  snapshot->timestamp_ = entry ? entry->modified_micros / kMicrosPerMilli : NowMillis();
  if (!steps.empty()) snapshot->timestamp_ = steps.back().info.in_commit_timestamp.value_or(snapshot->timestamp_);

  snapshot->ApplyFileActions(std::move(steps));
  return snapshot;
}

SnapshotPtr Snapshot::Preview(const storage::Place& location, const Snapshot* base, const Actions& actions) {
  const auto snapshot = std::const_pointer_cast<Snapshot>(
      Replay(location, base, {actions}, base != nullptr ? base->version() + 1 : 0, std::nullopt));
  snapshot->pending_ = std::make_shared<const Actions>(actions);
  return snapshot;
}

void Snapshot::ApplyFileActions(std::vector<Actions> steps) {
  Reconciler reconciler(location_);
  std::vector<AddFile*> added;
  for (Actions& step : steps | std::views::reverse) {
    for (AddFile& file : step.adds | std::views::reverse) {
      if (reconciler.Take(file)) added.push_back(&file);
    }
    // A checkpoint's many removals come first, where there is nothing yet to remove.
    if (&step == steps.data() && files_.empty()) break;
    for (const RemoveFile& file : step.removes) reconciler.Take(file);
  }
  std::erase_if(files_, [&](const AddFile& file) { return reconciler.HasTaken(file); });
  files_.reserve(files_.size() + added.size());
  for (AddFile* file : added | std::views::reverse) files_.push_back(std::move(*file));
  for (Actions& step : steps) KeepRemovals(std::move(step.removes));
}

// Each list is over twice as long as the next, so there are few lists and a removal is seldom copied.
void Snapshot::KeepRemovals(std::vector<RemoveFile> removes) {
  if (removes.empty()) return;
  while (!removals_.empty() && removals_.back()->size() <= 2 * removes.size()) {
    removes = Concatenate(*removals_.back(), removes);
    removals_.pop_back();
  }
  removals_.push_back(std::make_shared<const std::vector<RemoveFile>>(std::move(removes)));
}

std::vector<RemoveFile> Snapshot::Tombstones() const {
  Reconciler reconciler(location_);
  for (const AddFile& file : files_) reconciler.Take(file);
  std::vector<RemoveFile> tombstones;
  for (const auto& removes : removals_ | std::views::reverse) {
    for (const RemoveFile& file : *removes | std::views::reverse) {
      if (reconciler.Take(file)) tombstones.push_back(file);
    }
  }
  std::ranges::reverse(tombstones);
  return tombstones;
}

std::optional<std::string> Snapshot::Property(const std::string& key) const {
  const auto found = metadata_.properties.find(key);
  if (found == metadata_.properties.end()) return std::nullopt;
  return found->second;
}

std::optional<int64_t> Snapshot::TransactionVersion(const std::string& app_id) const {
  const auto found = transactions_.find(app_id);
  if (found == transactions_.end()) return std::nullopt;
  return found->second.version;
}

std::optional<int64_t> Snapshot::CountRows() const {
  int64_t total = 0;
  for (const AddFile& file : files_) {
    const auto rows = CountLiveRows(file);
    if (!rows) return std::nullopt;
    total += *rows;
  }
  return total;
}

int64_t Snapshot::SizeInBytes() const {
  int64_t total = 0;
  for (const AddFile& file : files_) total += file.size;
  return total;
}

std::vector<AddFile> FilesOnlyIn(const Snapshot& one, const Snapshot& other) {
  Reconciler shared(one.location());
  for (const AddFile& file : other.files()) shared.Take(file);
  std::vector<AddFile> files;
  std::ranges::copy_if(one.files(), std::back_inserter(files),
                       [&](const AddFile& file) { return !shared.HasTaken(file); });
  return files;
}

}  // namespace mlv::delta
