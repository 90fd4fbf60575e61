#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/record.h"
#include "storage/place.h"

// Which files gave the rows that a view has taken. Like those rows this is data, so it is stored twice: as the list
// that the view's record names, and in a manifest beside it, which can stand in for both the list and the record.
namespace mlv::state {

/// Identifies some bytes.
struct Digest {
  int64_t size = 0;
  /// See HashContent.
  std::string hash;

  auto operator<=>(const Digest&) const = default;
};

/// A file whose rows were taken.
struct IngestedFile {
  /// The __filepath__ of its rows, which is where the file was when they were taken.
  std::string path;
  Digest bytes;
  /// Only in the cache of hashes: the file's times when it had these bytes.
  std::string stamp;
  /// The digest of a compressed file's content, or of each data file in an archive. Empty for a plain file.
  std::vector<Digest> unpacked;

  /// Where it was last seen, and its time of modification then, or 0 if that is not known.
  std::string seen_at;
  int64_t modified_micros = 0;
  /// A refresh has found it missing since.
  bool is_gone = false;
  /// APPEND_ONLY has promised that its rows outlive it.
  bool is_held = false;
  /// It was among the files from which the type of some column was inferred.
  bool sets_types = false;

  std::vector<Digest> content() const { return unpacked.empty() ? std::vector{bytes} : unpacked; }
  bool operator==(const IngestedFile&) const = default;
};

/// These throw kInvalidFile, naming `origin`, for a damaged list.
std::string EncodeIngestedFiles(const std::vector<IngestedFile>& files);
std::vector<IngestedFile> DecodeIngestedFiles(std::string_view text, std::string_view origin);

/// A file that could not be read, and that is passed over until its bytes change.
struct BadFile {
  std::string path;
  Digest bytes;
  /// It quotes no values.
  std::string fault;

  bool operator==(const BadFile&) const = default;
};

/// All that is known of one copy of a view's files.
struct Manifest {
  lake::IngestedRows ingested;
  std::vector<IngestedFile> files;
  /// A hash of the options with which the files were last read.
  std::string reading;
  /// The columns and fields that are STRING only because they have had no value yet. Not set if nobody has looked.
  std::optional<std::set<std::string>> untyped;
  /// The files of other formats that the user has been told of.
  std::vector<std::string> passed_over;
  std::vector<BadFile> set_aside;
};

storage::Place ManifestFile(const storage::Place& folder, const lake::IngestedRows& ingested);
void WriteManifest(const storage::Place& folder, const Manifest& manifest);
/// Empty if it is missing, damaged or of another format.
std::optional<Manifest> ReadManifest(const storage::Place& folder, const lake::IngestedRows& ingested);

/// For a view whose record is of no help: a manifest that names exactly the files of rows that are there, if any does.
std::optional<Manifest> RecoverManifest(const storage::Place& folder);

}  // namespace mlv::state
