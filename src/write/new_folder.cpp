#include "write/new_folder.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string_view>
#include <vector>

#include "base/error_code.h"
#include "delta/drop.h"
#include "delta/log_files.h"
#include "delta/notices.h"
#include "delta/paths.h"
#include "delta/staging_folder.h"
#include "lake/layout.h"
#include "lake/links.h"

namespace mlv::write {
namespace {

bool IsTemporaryFile(std::string_view name) {
  constexpr size_t kUuidLength = 36;
  return name.starts_with('.') && name.ends_with(".tmp") && name.size() > kUuidLength;
}

/// Sorts the files of a folder without a table into a dead writer's leftovers and other files.
class FolderScan {
 public:
  explicit FolderScan(const storage::Place& table) {
    const std::vector<storage::Entry> entries = table.List();
    is_marked_ = std::ranges::count(entries, lake::MarkOfNewTable(table).name(), &storage::Entry::name) > 0;
    for (const storage::Entry& entry : entries) {
      if (delta::IsStagingName(entry.name) || delta::IsNoticeName(entry.name)) continue;
      if (entry.name == lake::MarkOfNewTable(table).name()) continue;
      // A view writes its side files, such as those in _mlv_taken, before the mark, and its record in _mlv after it.
      Visit(table, entry, entry.name.starts_with(is_marked_ ? "_mlv" : "_mlv_"));
    }
  }

  const std::vector<storage::Place>& leftovers() const { return leftovers_; }
  /// The first file that is not a leftover.
  const std::optional<storage::Place>& other_file() const { return other_file_; }

 private:
  void Visit(const storage::Place& folder, const storage::Entry& entry, bool is_ours) {
    if (other_file_) return;
    const storage::Place place = folder.Child(entry.name);
    if (entry.is_folder && !entry.is_link) {
      for (const storage::Entry& child : place.List()) Visit(place, child, is_ours);
    } else if (!entry.is_link &&
               (is_ours || IsTemporaryFile(entry.name) || (is_marked_ && delta::IsNamedLikeOurData(entry.name)))) {
      leftovers_.push_back(place);
    } else {
      other_file_ = place;
    }
  }

  bool is_marked_ = false;
  std::vector<storage::Place> leftovers_;
  std::optional<storage::Place> other_file_;
};

bool HasCommit(const storage::Place& folder) { return delta::ListLog(folder).LastVersion().has_value(); }

}  // namespace

void RequireFreeFolder(const storage::Place& folder) {
  if (lake::HasLog(folder) && !lake::FindLink(folder)) delta::ClearDropped(folder);
  const std::optional<storage::Place> other = FolderScan(folder).other_file();
  // Another writer may have committed or dropped a table here during the scan.
  if (!other || HasCommit(folder) || !(other->Exists() || other->IsLink())) return;
  throw Error({.code = ErrorCode::kLocationNotEmpty,
               .message = fmt::format("the folder {} is not a Delta table, and holds other files, such as {}",
                                      folder.path(), other->path().substr(folder.path().size() + 1)),
               .hint = "A table's clean-up would delete them. Choose another name, or move them away. `mlv load` "
                       "can then make a table of them."});
}

void RefuseWorkInFolder(const storage::Place& folder) {
  const std::vector<delta::Notice> notices = delta::ListNotices(folder);
  if (!notices.empty()) throw Error(ErrorCode::kLocationNotEmpty, delta::DescribeWorkInTheWay(notices.front()));
}

void DeleteLeftovers(const storage::Place& folder) {
  if (lake::FindLink(folder)) return;
  delta::ClearDropped(folder);
  if (const FolderScan scan(folder); !scan.other_file()) delta::DeleteUncommitted(folder, scan.leftovers());
  lake::DeleteIfNoFiles(folder);
}

}  // namespace mlv::write
