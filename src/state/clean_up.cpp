#include "state/clean_up.h"

#include "base/append.h"
#include "base/calendar.h"
#include "base/clock.h"
#include "base/parallel.h"
#include "lake/links.h"
#include "state/ingested_files.h"
#include "state/ingested_rows.h"
#include "state/store.h"

namespace mlv::state {
namespace {

struct FileUse {
  std::set<std::string> needed;
  std::set<std::string> superseded;
  /// The name of the file that the commit wrote last. Only state that is data needs it.
  std::string newest;
};

/// Returns the time before which a file that no record names counts as abandoned. A newer one may belong to a refresh
/// that is still running. For data the clock is not trusted, since this process may have been paused since its commit.
int64_t AbandonedBefore(const storage::Place& folder, const Kind& kind, const FileUse& use) {
  if (kind.durability == Durability::kCache) return NowMicros() - kMicrosPerHour;
  const std::optional<storage::FileStatus> newest = use.newest.empty() ? std::nullopt : folder.Child(use.newest).Stat();
  return newest ? newest->modified_micros - kMicrosPerHour : 0;
}

void DeleteUnneeded(const storage::Place& folder, const Kind& kind, const FileUse& use) {
  // Here only a refresh that died can have left files. In a cloud, they wait for a later refresh with files of this
  // kind.
  if (!folder.IsLocal() && kind.durability == Durability::kCache && use.needed.empty() && use.superseded.empty())
    return;
  if (!folder.Exists() || folder.IsLink()) return;
  const int64_t abandoned_before = AbandonedBefore(folder, kind, use);
  const auto is_abandoned = [&](const storage::Place& file) {
    const std::optional<storage::FileStatus> status = file.Stat();
    return status && status->modified_micros < abandoned_before;
  };
  std::vector<storage::Place> unneeded;
  for (const storage::Entry& entry : folder.List()) {
    if (entry.is_folder || use.needed.contains(entry.name)) continue;
    const storage::Place file = folder.Child(entry.name);
    if (use.superseded.contains(entry.name) || is_abandoned(file)) unneeded.push_back(file);
  }
  if (unneeded.empty() || lake::FindLink(folder.Parent())) return;
  for (const storage::Place& file : unneeded) file.Delete();
}

std::set<std::string> NamesOfPartials(const lake::Record& record) {
  std::set<std::string> names;
  for (const lake::StoredPartials& partials : record.partials) names.merge(NamesOf(partials.files));
  return names;
}

std::optional<lake::IngestedRows> FindSlot(const lake::Record& record, const std::string& slot) {
  const auto found = record.ingested.find(slot);
  return found == record.ingested.end() ? std::nullopt : std::optional(found->second);
}

Files FilesOfKept(const lake::Record& record) {
  Files files;
  if (!record.history) return files;
  for (const lake::KeptRows& kept : record.history->kept) Append(files, kept.files);
  return files;
}

void CleanUpKept(const storage::Place& view, const lake::Record& before, const lake::Record& after) {
  FileUse use{.needed = NamesOf(FilesOfKept(after)), .superseded = NamesOf(FilesOfKept(before))};
  if (use.needed == use.superseded) return;
  if (!use.needed.empty()) use.newest = FilesOfKept(after).back().name;
  DeleteUnneeded(FolderOf(view, kKeptRows), kKeptRows, use);
}

}  // namespace

std::set<std::string> NamesOfIngested(const storage::Place& folder, const std::optional<lake::IngestedRows>& ingested) {
  if (!ingested) return {};
  std::set<std::string> names = NamesOf(ingested->files);
  names.insert({ingested->list, ManifestFile(folder, *ingested).name()});
  return names;
}

void CleanUp(const storage::Place& view, const lake::Record& before, const lake::Record& after) {
  const FileUse partials{.needed = NamesOfPartials(after), .superseded = NamesOfPartials(before)};
  // A query may still be reading the rejected rows of the last refresh, so those are deleted only once they are old.
  const Files rejects = Concatenate(before.rejects.value_or(Files()), after.rejects.value_or(Files()));
  DoInParallel(view.parallelism(),
               {[&] { DeleteUnneeded(FolderOf(view, kPartialAggregates), kPartialAggregates, partials); },
                [&] { DeleteUnneeded(FolderOf(view, kRejectedRows), kRejectedRows, {.needed = NamesOf(rejects)}); }});
  for (const auto& [slot, ingested] : after.ingested)
    CleanUpIngested(FolderOfIngested(view, slot), FindSlot(before, slot), ingested);
  for (const auto& [slot, ingested] : before.ingested) {
    if (!after.ingested.contains(slot)) CleanUpIngested(FolderOfIngested(view, slot), ingested, std::nullopt);
  }
  if (before.history) CleanUpKept(view, before, after);
}

void CleanUpIngested(const storage::Place& folder, const std::optional<lake::IngestedRows>& before,
                     const std::optional<lake::IngestedRows>& after) {
  FileUse use{.needed = NamesOfIngested(folder, after), .superseded = NamesOfIngested(folder, before)};
  (after ? use.needed : use.superseded).insert(kHashCacheName);
  if (after) use.newest = after->list;
  DeleteUnneeded(folder, kIngestedRows, use);
}

}  // namespace mlv::state
