#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "ingest/folder/folder_change.h"
#include "ingest/folder/recognition.h"

namespace mlv::ingest {

/// Compares a folder's files with the ingested ones, and fills in which files a FolderChange reads and which rows it
/// removes. The files must outlive this object.
class FolderComparison {
 public:
  FolderComparison(lake::Lake& lake, FolderChange& change, std::span<const lake::FoundFile> files);

  /// Plans the change for APPEND_ONLY. If `has_rows` is false, the ingested rows are lost, so every earlier file must
  /// be read again.
  void Append(bool has_rows);
  /// Plans the change for MIRROR, or with `is_full` for FULL.
  void Mirror(bool is_full);

  /// Returns the ingested files that are not recognised among the present ones.
  std::vector<state::IngestedFile> FindMissing() const;
  /// Returns the missing files that were ingested as APPEND_ONLY, of whose rows the view has the only copy.
  std::vector<state::IngestedFile> FindSoleCopies() const;

  /// Returns words such as "has 2 new files".
  std::string Describe() const;

 private:
  /// What becomes of the rows of an earlier file.
  struct Disposition {
    /// Where the file is now.
    FileMatch match;
    /// Whether the rows get their file's present path as their __filepath__.
    bool is_renamed = false;
    /// Whether another file's rows replace them.
    bool is_replaced = false;
  };

  Recognition Recognize(std::span<const state::IngestedFile> earlier) const;
  /// Throws kDataAtRisk if there are ambiguities, and warns of the files that add no rows.
  void Accept(const Recognition& recognition);
  void AddNewFiles(const std::vector<const lake::FoundFile*>& files);
  /// Makes a path available as the __filepath__ of a new file. Returns false if the rows of a file that is gone have
  /// it, and may not be replaced.
  bool FreeName(const std::string& path);
  void NoteHalfWritten(const state::IngestedFile& earlier, const lake::FoundFile& file);
  void Apply(const state::IngestedFile& earlier, const Disposition& disposition);
  void Keep(const state::IngestedFile& earlier, const lake::FoundFile* file);
  void ReportRewritten(const std::vector<std::string>& paths);
  void RefuseLossOfHeldRows() const;
  std::string Forget(std::string_view what) const;
  bool MayReplace() const { return change_.settings.modes.changed_files == ChangedFiles::kReplace; }

  lake::Lake& lake_;
  FolderChange& change_;
  std::span<const lake::FoundFile> files_;
  std::set<std::string_view> present_;
  /// The files that are there, but cannot be unpacked and so are not in `files_`.
  std::set<std::string> broken_;
  std::span<const state::IngestedFile> earlier_;
  /// The disposition of each file in `earlier_`.
  std::vector<Disposition> dispositions_;
  /// Indexes into `earlier_`: by the __filepath__ of the rows, and for files that have just vanished, by where they
  /// were.
  std::map<std::string_view, size_t> by_name_;
  std::map<std::string_view, size_t> by_last_place_;

  int64_t added_ = 0;
  int64_t replaced_ = 0;
  int64_t deleted_ = 0;
  int64_t moved_ = 0;
};

/// Returns "a.csv" or "a.csv and 2 other files", with the __filepath__ of the first file.
std::string NameTakenFiles(const std::vector<state::IngestedFile>& files);

}  // namespace mlv::ingest
