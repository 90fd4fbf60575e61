#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "formats/inspection.h"
#include "lake/files/local_copies.h"
#include "state/ingested_files.h"

namespace mlv::ingest {

/// What files hold, each found once. For a view, a cache in its folder remembers a file's hashes for as long as the
/// file's size and times stay the same. Without the cache a refresh is slower, and still right.
class FileHashes {
 public:
  /// Only the options of `reading` are used, and not its paths.
  FileHashes(duck::Database& database, formats::InputRequest reading, std::optional<storage::Place> cache = {});
  FileHashes(const FileHashes&) = delete;
  FileHashes& operator=(const FileHashes&) = delete;

  /// The digest of the file as it is stored, before any unpacking.
  const state::Digest& BytesOf(const lake::FoundFile& file);
  /// The entry for a file that is taken now, under its label. A compressed file is unpacked for it.
  state::IngestedFile EntryFor(const lake::FoundFile& file);
  std::vector<state::Digest> ContentOf(const lake::FoundFile& file) { return EntryFor(file).content(); }

  /// The beginnings of the file's content that have one of these sizes, shortest first. An archive of several files has
  /// none, and the whole content is not among them.
  std::vector<state::Digest> BeginningsOf(const lake::FoundFile& file, const std::set<int64_t>& sizes);
  /// The longest beginning that ends with a line and has one of these hashes.
  std::optional<state::Digest> FindBeginning(const lake::FoundFile& file, const std::set<std::string>& hashes);
  /// Whether the first `size` bytes of its content stop in the middle of a line.
  bool IsCutAt(const lake::FoundFile& file, int64_t size);
  /// A temporary file with the first `size` bytes of its content.
  formats::InputPath CopyBeginning(const lake::FoundFile& file, int64_t size);

  /// The files as they were at the last refresh, by path.
  const std::map<std::string, state::IngestedFile>& cached() const { return cached_; }
  /// Whether the last refresh did not see this content under this path.
  bool IsNew(const lake::FoundFile& file);

  /// Where the files can be read on the local disk, for as long as this lasts. Each is fetched and decompressed once,
  /// so the bytes that are read are those that were hashed.
  std::vector<formats::InputPath> InputsOf(std::span<const lake::FoundFile> files);

  /// Stores those that were asked for, if any is new. A failure does no harm, and is not reported.
  void Save() const;

 private:
  struct Known {
    state::IngestedFile entry;
    bool has_content = false;
  };

  Known& Find(const lake::FoundFile& file);
  const std::vector<formats::DataFile>& PartsOf(const lake::FoundFile& file);

  formats::InputRequest reading_;
  /// It owns what is unpacked.
  formats::Inspection inspection_;
  std::optional<storage::Place> cache_;
  // All of these are by path.
  std::map<std::string, state::IngestedFile> cached_;
  std::map<std::string, Known> used_;
  std::map<std::string, std::vector<formats::DataFile>> parts_;
  bool has_new_ = false;
  lake::LocalCopies copies_;
};

}  // namespace mlv::ingest
