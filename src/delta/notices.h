#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "storage/place.h"

// A cloud has no lock that can stop a request which is already on its way, and a process may pause for any time. So a
// process posts a notice in a table's folder before it writes to the log or deletes anything, and only then looks at
// the notices of others. Of two processes whose work would clash, at least one therefore sees the other, and gives way.
// Nobody waits for a notice, and none expires while its process may be alive.
//
// The local disk has real locks, so there nothing is posted and nothing is found.
namespace mlv::delta {

/// The kind of work that a notice announces.
enum class Work : uint8_t {
  kCommit,  // Adds to the log of a table. The notice lists the files that the commit needs.
  kCreate,  // Starts a table at the notice's version, and lists the files that it needs.
  kMoveIn,  // Copies a table into the folder. The notice holds that table's id.
  kDelete,  // Deletes the files that the notice lists, or expired entries of the log.
  kClear,   // Deletes the listed files of a dropped table, and then its log before the notice's version.
};

/// A small file in a table's folder that announces what a process is about to do there.
struct Notice {
  Work work = Work::kCommit;
  Version version = 0;
  storage::Place file;

  /// Returns the lines of the notice, or none if it has been removed since.
  std::set<std::string> ReadLines() const;
};

/// Returns the notices of the processes that may still be at work in a table's folder, and deletes stale notices.
std::vector<Notice> ListNotices(const storage::Place& table);
bool IsNoticeName(std::string_view name);

/// Returns an error message that says whose work is in the way and what to do about it.
std::string DescribeWorkInTheWay(const Notice& notice);

/// Posts a notice for this process and lists those of others. The destructor removes the notice.
class PostedNotice {
 public:
  PostedNotice(storage::Place table, Work work, Version version = 0, const std::vector<std::string>& lines = {});
  PostedNotice(const storage::Place& table, Work work, Version version, const std::vector<storage::Place>& files);
  ~PostedNotice();
  PostedNotice(const PostedNotice&) = delete;
  PostedNotice& operator=(const PostedNotice&) = delete;

  /// The notices that were there just after this one was posted. Whoever posts a later one sees this one.
  const std::vector<Notice>& others() const { return others_; }
  /// Returns the `files` that are not listed in another notice for one of these kinds of work.
  std::vector<storage::Place> Unlisted(std::vector<storage::Place> files, const std::set<Work>& kinds) const;

 private:
  storage::Place FileOf(std::string_view process) const;
  void TakeDown() const noexcept;

  storage::Place table_;
  Work work_;
  Version version_;
  std::string text_;
  int64_t unanswered_requests_;
  storage::Place file_;
  std::vector<Notice> others_;
};

}  // namespace mlv::delta
