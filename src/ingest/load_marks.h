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

/// The files that a table has loaded, by the row marks in its log. See docs/storage-format.md.
class LoadMarks {
 public:
  /// For a table without any.
  LoadMarks() = default;
  LoadMarks(const delta::Log& log, const delta::Snapshot& table);

  /// Some marks hold only a hash. This makes entries of those whose content one of the files has, or begins with.
  /// Only a file that has not been written since the load counts as the one that was loaded.
  void MatchBareHashes(FileHashes& hashes, std::span<const lake::FoundFile> files);

  const std::vector<state::IngestedFile>& files() const { return files_; }
  /// The version at which the table may have lost the rows of one of those, while its mark stayed. Another program's
  /// overwrite does that.
  std::optional<delta::Version> FindOverwrite(size_t index) const;
  /// Whether a new mark for one of those would tell more than the present one.
  bool IsOutdated(size_t index) const { return versions_[index] < 0 || FindOverwrite(index); }

  /// The marks for a commit at `version` or later, after which the table has the rows of `files`.
  std::set<std::string> MarksFor(const std::vector<state::IngestedFile>& files, delta::Version version) const;
  /// The marks after which no load needs the commits up to `version` to find an overwrite.
  std::set<std::string> MarksOfCheck(delta::Version version) const;

 private:
  void ReadMark(const std::string& name, const delta::AppTransaction& action);
  void NoteSupersededFiles();
  void FindOverwrites(const delta::Log& log, const delta::Snapshot& table);

  std::vector<state::IngestedFile> files_;
  /// For each of those, the earliest version that its load can have; -1 if that is not known.
  std::vector<delta::Version> versions_;
  std::set<std::string> bare_hashes_;
  /// When each of those was loaded, by its mark.
  std::map<std::string, int64_t> loaded_millis_;
  /// The marks that the table's retention of transactions would delete.
  std::set<std::string> expiring_;
  /// The last load has looked for overwrites up to its own version.
  delta::Version last_version_ = 0;
  int64_t last_load_millis_ = 0;
  std::optional<delta::Version> overwritten_;
};

/// The paths of the files that these `txn` actions mark as loaded.
std::vector<std::string> FilesOfMarks(std::span<const delta::AppTransaction> actions);

}  // namespace mlv::ingest
