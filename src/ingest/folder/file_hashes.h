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

/// Computes the digests of files, each once. For a view, a cache in its folder remembers a file's digests for as long
/// as the file's size and times stay the same. Without the cache a refresh is slower, but still right.
class FileHashes {
 public:
  /// Only the options of `reading` are used, and not its paths.
  FileHashes(duck::Database& database, formats::InputRequest reading, std::optional<storage::Place> cache = {});
  FileHashes(const FileHashes&) = delete;
  FileHashes& operator=(const FileHashes&) = delete;

  /// Returns the digest of the file as it is stored, before any unpacking.
  const state::Digest& BytesOf(const lake::FoundFile& file);
  /// Makes the list entry for a file that is ingested now, under its label. A compressed file is unpacked for this.
  state::IngestedFile EntryFor(const lake::FoundFile& file);
  std::vector<state::Digest> ContentOf(const lake::FoundFile& file) { return EntryFor(file).content(); }

  /// Returns the digests of those prefixes of the file's content that have one of these sizes, shortest first. The
  /// whole content is not among them, and an archive of several files has none. A prefix of a JSON array that ends with
  /// an object includes the closing bracket, here and in CopyPrefix.
  std::vector<state::Digest> PrefixesOf(const lake::FoundFile& file, const std::set<int64_t>& sizes);
  /// Finds the longest prefix of the file's content that ends with a line and has one of these hashes.
  std::optional<state::Digest> FindPrefix(const lake::FoundFile& file, const std::set<std::string>& hashes);
  /// Whether the first `size` bytes of the file's content stop in the middle of a line.
  bool IsCutAt(const lake::FoundFile& file, int64_t size);
  /// Writes the first `size` bytes of the file's content to a temporary file.
  formats::InputPath CopyPrefix(const lake::FoundFile& file, int64_t size);

  /// The files as they were at the last refresh, by path.
  const std::map<std::string, state::IngestedFile>& cached() const { return cached_; }
  /// Whether the cache lacks this file under its path, or has it with other bytes.
  bool IsNew(const lake::FoundFile& file);

  /// Returns local paths of the files, which are valid for as long as this object lives. Each file is fetched and
  /// decompressed once, so the bytes that are read are those that were hashed.
  std::vector<formats::InputPath> InputsOf(std::span<const lake::FoundFile> files);

  /// Replaces the cache with the digests that were asked for, if any is new. A failure is harmless, and not reported.
  void Save() const;

 private:
  struct Known {
    state::IngestedFile entry;
    bool has_content = false;
  };

  Known& Find(const lake::FoundFile& file);
  const std::vector<formats::DataFile>& PartsOf(const lake::FoundFile& file);

  formats::InputRequest reading_;
  /// Owns the temporary files that unpacking makes.
  formats::Inspection inspection_;
  std::optional<storage::Place> cache_;
  // The keys of these three maps are paths.
  std::map<std::string, state::IngestedFile> cached_;
  std::map<std::string, Known> used_;
  std::map<std::string, std::vector<formats::DataFile>> parts_;
  bool has_new_ = false;
  lake::LocalCopies copies_;
};

}  // namespace mlv::ingest
