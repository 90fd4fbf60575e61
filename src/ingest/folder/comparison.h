#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ingest/folder/folder_change.h"
#include "ingest/folder/recognition.h"

namespace mlv::ingest {

/// Decides by the view's mode which files a change takes, and which rows it removes. The files must outlive it.
class FolderComparison {
 public:
  FolderComparison(lake::Lake& lake, FolderChange& change, std::span<const lake::FoundFile> files);

  /// For APPEND_ONLY. Without `has_rows`, the copy of the rows is lost, so every earlier file must be read again.
  void Append(bool has_rows);
  /// For MIRROR, and with `is_full` for FULL.
  void Mirror(bool is_full);

  /// The earlier files that are not recognised among those that are there.
  std::vector<state::IngestedFile> FindMissing() const;
  /// Those of them that were taken as APPEND_ONLY.
  std::vector<state::IngestedFile> FindSoleCopies() const;

  /// Such as "has 2 new files".
  std::string Describe() const;

 private:
  /// What becomes of the rows of an earlier file.
  struct Fate {
    /// Where the file is now.
    Sighting sighting;
    /// They take the name that their file has now.
    bool is_renamed = false;
    /// Another file's rows take their place.
    bool is_replaced = false;
  };

  Recognition Recognize(std::span<const state::IngestedFile> earlier) const;
  /// Throws kDataAtRisk if there are doubts, and warns of the files that add no rows.
  void Accept(const Recognition& recognition);
  void AddNewFiles(const std::vector<const lake::FoundFile*>& files);
  /// Makes a path free for the rows of a new file. False if the rows of a file that is gone stand in the way.
  bool FreeName(const std::string& path);
  void NoteHalfWritten(const state::IngestedFile& earlier, const lake::FoundFile& file);
  void CarryOut(const state::IngestedFile& earlier, const Fate& fate);
  void Keep(const state::IngestedFile& earlier, const lake::FoundFile* file);
  void ReportRewritten(const std::vector<std::string>& paths);
  void RefuseLossOfHeldRows() const;
  std::string Forget(std::string_view what) const;
  bool MayReplace() const { return change_.settings.modes.changed_files == ChangedFiles::kReplace; }

  lake::Lake& lake_;
  FolderChange& change_;
  std::span<const lake::FoundFile> files_;
  std::set<std::string_view> present_;
  std::span<const state::IngestedFile> earlier_;
  /// One for each of those.
  std::vector<Fate> fates_;
  /// Their indexes by the __filepath__ of their rows; and, for those that have just vanished, by where they were.
  std::map<std::string_view, size_t> by_name_;
  std::map<std::string_view, size_t> by_last_place_;

  int64_t added_ = 0;
  int64_t replaced_ = 0;
  int64_t deleted_ = 0;
  int64_t moved_ = 0;
};

/// "a.csv", or "a.csv and 2 other files", by the paths of their rows.
std::string NameTakenFiles(const std::vector<state::IngestedFile>& files);

}  // namespace mlv::ingest
