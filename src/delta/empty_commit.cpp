#include "delta/empty_commit.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <string>

#include "base/error_code.h"
#include "delta/action_json.h"
#include "delta/deletion_vectors.h"
#include "delta/log_files.h"
#include "delta/paths.h"
#include "storage/remote/url.h"

namespace mlv::delta {
namespace {

std::string NameInUri(const std::string& uri) { return storage::DecodePercents(uri.substr(uri.rfind('/') + 1)); }

/// Looks for a data file or a deletion vector that the commits of a log do not account for.
class UnnamedFileFinder {
 public:
  UnnamedFileFinder(const storage::Place& table, int64_t latest_micros) : table_(table), latest_micros_(latest_micros) {
    const std::vector<Version> versions = ListLog(table).commits;
    for (const Version version : versions) AddNames(CommitFile(table, version));
    // The files of commits that have been cleaned up are known only to a checkpoint.
    const auto first = versions.empty() || versions[0] == 0 ? std::nullopt : CommitFile(table, versions[0]).Stat();
    if (first) earliest_micros_ = first->modified_micros + 1;
  }

  bool FindsAnyIn(const storage::Place& folder) const {
    return std::ranges::any_of(folder.List(), [&](const storage::Entry& entry) {
      const bool is_partition = entry.is_folder && entry.name.find('=') != std::string::npos;
      if (entry.is_link || (!is_partition && (entry.name.starts_with('_') || entry.name.starts_with('.'))))
        return false;
      if (entry.is_folder) return FindsAnyIn(folder.Child(entry.name));
      if (names_.contains(entry.name) || (!entry.name.ends_with(".parquet") && !entry.name.ends_with(".bin")))
        return false;
      const auto status = folder.Child(entry.name).Stat();
      return status && status->modified_micros >= earliest_micros_ && status->modified_micros <= latest_micros_;
    });
  }

 private:
  void AddNames(const storage::Place& commit) {
    const Actions actions = ParseActions(commit.Read().value_or(""), commit.path()).actions;
    for (const AddFile& file : actions.adds) {
      names_.insert(NameInUri(file.path));
      if (const auto vector = VectorPath(table_, file.deletion_vector)) names_.insert(NameInUri(*vector));
    }
  }

  const storage::Place& table_;
  int64_t earliest_micros_ = 0;
  int64_t latest_micros_;
  std::set<std::string> names_;
};

}  // namespace

void RequireNothingLost(const storage::Place& table, Version empty_commit, int64_t written_micros) {
  if (!UnnamedFileFinder(table, written_micros).FindsAnyIn(table)) return;
  throw Error({.code = ErrorCode::kDeltaInvalidLog,
               .message = fmt::format("the log entry {} is empty, and the table has files that it may have added",
                                      CommitFile(table, empty_commit).path()),
               .hint = "Restore the entry from a backup. If its writer failed before it committed, write {} into it."});
}

}  // namespace mlv::delta
