#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "delta/log.h"
#include "ingest/folder/file_hashes.h"

namespace mlv::ingest {

/// The files that a table has loaded, as the marks (`txn` actions) in its log tell. See docs/storage-format.md.
class LoadMarks {
 public:
  /// Makes the marks of a table that has loaded nothing.
  LoadMarks() = default;
  LoadMarks(const delta::Log& log, const delta::Snapshot& table);

  /// Adds entries for marks that hold only a hash, if one of the files has that content or begins with it. Only a file
  /// that has not been written since the load counts as the one that was loaded.
  void MatchBareHashes(FileHashes& hashes, std::span<const lake::FoundFile> files);

  /// Prepares for loading this sheet of the files, or the only one if `sheet` is empty. Other sheets of the very same
  /// workbook are dropped. Any other entry that may be of another sheet can then only put a file in doubt.
  void SetOtherSheetsAside(FileHashes& hashes, std::span<const lake::FoundFile> files, std::string_view sheet);

  const std::vector<state::IngestedFile>& files() const { return files_; }
  /// Returns the version at which the table may have lost the rows of files()[index] while the mark stayed, as another
  /// program's overwrite does.
  std::optional<delta::Version> FindOverwrite(size_t index) const;
  /// Whether a new mark for files()[index] would tell more than the present one.
  bool IsOutdated(size_t index) const { return versions_[index] < 0 || FindOverwrite(index); }

  /// Returns the marks for a commit at `version` or later, after which the table has the rows of `files`.
  std::set<std::string> MarksFor(const std::vector<state::IngestedFile>& files, delta::Version version) const;
  /// Returns marks which note that the commits up to `version` were checked for overwrites, so that no load needs them.
  std::set<std::string> MarksOfCheck(delta::Version version) const;

 private:
  void ReadMark(const std::string& name, const delta::AppTransaction& action);
  void NoteSupersededFiles();
  void FindOverwrites(const delta::Log& log, const delta::Snapshot& table);

  std::vector<state::IngestedFile> files_;
  /// For each entry of `files_`, the earliest version that its load can have, or -1 if that is not known.
  std::vector<delta::Version> versions_;
  std::set<std::string> bare_hashes_;
  /// The time of the load of each hash, as its mark tells.
  std::map<std::string, int64_t> loaded_millis_;
  /// The marks that the table's retention of transactions would delete.
  std::set<std::string> expiring_;
  /// The version up to which overwrites have already been looked for.
  delta::Version last_version_ = 0;
  int64_t last_load_millis_ = 0;
  std::optional<delta::Version> overwritten_;
};

/// Returns the path under which a mark lists a file, or one sheet of it.
std::string MarkedPath(const std::string& path, std::string_view sheet);

/// Returns the paths of the files that these `txn` actions mark as loaded.
std::vector<std::string> FilesOfMarks(std::span<const delta::AppTransaction> actions);

}  // namespace mlv::ingest
