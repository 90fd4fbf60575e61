#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/record.h"
#include "storage/place.h"

// The list of the files that a view has ingested. Like the ingested rows it cannot be computed again, so it is stored
// twice: as the list that the view's record names, and in a manifest that can replace both the list and the record.
namespace mlv::state {

/// The size and hash that identify some bytes.
struct Digest {
  int64_t size = 0;
  /// XXH3-128 in hexadecimal; see ingest/folder/file_hashes.cpp.
  std::string hash;

  auto operator<=>(const Digest&) const = default;
};

/// A file whose rows were ingested.
struct IngestedFile {
  /// The __filepath__ of the file's rows, which is where the file was when it was ingested.
  std::string path;
  Digest bytes;
  /// The file's times or tag when it had these bytes. Only the cache of hashes sets it.
  std::string stamp;
  /// The digest of a compressed file's content, or of each data file in an archive. Empty for a plain file.
  std::vector<Digest> unpacked;

  /// Where the file was last seen, and its modification time then, or 0 if that is not known.
  std::string seen_at;
  int64_t modified_micros = 0;
  /// Whether a refresh has found the file missing since it was last seen.
  bool is_gone = false;
  /// Whether the file was ingested as APPEND_ONLY, which promises that its rows outlive it.
  bool is_held = false;
  /// Whether the file was among those from which the type of some column was inferred.
  bool sets_types = false;

  std::vector<Digest> content() const { return unpacked.empty() ? std::vector{bytes} : unpacked; }
  bool operator==(const IngestedFile&) const = default;
};

/// These two convert a list to and from JSON. Decoding throws kInvalidFile, naming `origin`, for damaged text.
std::string EncodeIngestedFiles(const std::vector<IngestedFile>& files);
std::vector<IngestedFile> DecodeIngestedFiles(std::string_view text, std::string_view origin);

/// A file that could not be read, and that is skipped until its bytes change.
struct BadFile {
  std::string path;
  Digest bytes;
  /// Why the file could not be read, without any values of rows.
  std::string fault;

  bool operator==(const BadFile&) const = default;
};

/// All the bookkeeping of one slot's ingested rows.
struct Manifest {
  lake::IngestedRows ingested;
  std::vector<IngestedFile> files;
  /// A hash of the options with which the files were last read.
  std::string options_hash;
  /// The columns and fields that are STRING only because they have had no value yet. Not set if they were never
  /// checked.
  std::optional<std::set<std::string>> untyped;
  /// The files of other formats that the user has been warned of.
  std::vector<std::string> passed_over;
  std::vector<BadFile> set_aside;
};

storage::Place ManifestFile(const storage::Place& folder, const lake::IngestedRows& ingested);
void WriteManifest(const storage::Place& folder, const Manifest& manifest);
/// Returns nothing if the manifest is missing, damaged or of another format.
std::optional<Manifest> ReadManifest(const storage::Place& folder, const lake::IngestedRows& ingested);

/// Finds a manifest that names exactly the Parquet files in the folder, for a view whose record is lost or of no use.
std::optional<Manifest> RecoverManifest(const storage::Place& folder);

}  // namespace mlv::state
