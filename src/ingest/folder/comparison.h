#pragma once

#include <map>
#include <string>
#include <vector>

#include "ingest/folder/folder_change.h"

namespace mlv::ingest {

using TakenByPath = std::map<std::string, lake::ListedFile>;

/// Sorts the files that are there, and those that were taken, into a change. The files must outlive it.
class FolderComparison {
 public:
  FolderComparison(FolderChange& change, TakenByPath taken, FolderMode mode)
      : change_(change), missing_(std::move(taken)), mode_(mode) {}

  void Compare(const std::vector<FoundFile>& files);

  /// Such as "has 2 new files".
  std::string Describe() const;

  // The rest is for APPEND_ONLY.

  /// Of the files that were taken, and are neither there nor moved.
  const std::vector<std::string>& gone() const { return gone_; }
  /// Of the files that were rewritten, and whose old rows stay.
  const std::vector<std::string>& rewritten() const { return rewritten_; }
  /// Of the files that no refresh has seen before, and that add no rows since they seem to be moved ones.
  const std::vector<std::string>& newly_moved() const { return newly_moved_; }

 private:
  using Files = std::vector<const FoundFile*>;

  /// False unless the file is, or stands in for, the one that was taken under its path.
  bool Continue(const FoundFile& file);
  void Replace(const FoundFile& file);
  void Add(const FoundFile& file);
  void AppendOthers(const Files& others);
  void FollowMove(const std::string& origin, const FoundFile& file, bool is_origin_reused);
  void AppendUnmoved(const FoundFile& file);
  void FindMoves(const Files& others);
  void ForgetBlockedMoves();
  /// Whether the rows of a file that is nowhere else have this path.
  bool IsOccupied(const std::string& path) const;
  bool MayReplace() const { return change_.settings.modes.changed_files == ChangedFiles::kReplace; }

  FolderChange& change_;
  /// The files that were taken, and have not been found under their paths.
  TakenByPath missing_;
  FolderMode mode_;
  /// From the paths of those to where they are now.
  std::map<std::string, const FoundFile*> moves_;

  std::vector<std::string> gone_;
  std::vector<std::string> rewritten_;
  std::vector<std::string> newly_moved_;
  int64_t added_ = 0;
  int64_t replaced_ = 0;
  int64_t deleted_ = 0;
  int64_t moved_ = 0;
};

}  // namespace mlv::ingest
