#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ingest/folder/file_hashes.h"
#include "ingest/folder/settings.h"

// Tells files that were ingested before from new ones, both for views of files and for `mlv load`. Content alone cannot
// do that: a file with the content of an earlier one may be that file moved, or a later delivery of equal rows. It is
// the same file if its modification time agrees too, or its name does, as when a.csv becomes done/a.csv.gz.
namespace mlv::ingest {

struct RecognitionRules {
  RepeatedFiles repeated_files = RepeatedFiles::kFail;
  /// Whether a file with the path of one that was found missing counts as that file, if it begins with the same
  /// content.
  bool trusts_names = false;
  /// Whether the given files are all that there are, so that an earlier file which is not among them has moved or gone.
  bool sees_all_files = true;
  /// The columns of the earlier files, and how to read them.
  formats::InputRequest reading;
};

/// Where an earlier file is now.
struct FileMatch {
  /// The present file, or null if the earlier one was not found.
  const lake::FoundFile* file = nullptr;
  /// Whether the file has more content at its end. Otherwise its content is the same.
  bool has_grown = false;
};

/// A file whose rows may or may not have been ingested.
struct Ambiguity {
  enum class Kind : uint8_t {
    kSameContent,  // It has the content of an earlier file that is missing.
    kMoreContent,  // It begins with the content of such a file.
    kSameName,     // It is named as if it were such a file, but holds something else.
    kCopy,         // All of its content is in another file that is there.
    kOverlap,      // It is an archive, and some of its members were ingested on their own.
  };

  Kind kind = Kind::kSameContent;
  const lake::FoundFile* file = nullptr;
  /// The path of the other file.
  std::string other;

  /// Returns a text such as "b.csv has the same content as a.csv, which was taken before".
  std::string Describe() const;
  /// Whether RepeatedFiles::kMoved resolves this ambiguity. kNew resolves every ambiguity.
  bool MayBeMove() const { return kind != Kind::kSameName && kind != Kind::kOverlap; }
};

/// The result of RecognizeFiles. Each present file is in exactly one of these lists.
struct Recognition {
  /// An entry for each earlier file, in the same order.
  std::vector<FileMatch> matches;
  /// The files that add no rows, such as a compressed copy beside its original.
  std::vector<const lake::FoundFile*> copies;
  std::vector<const lake::FoundFile*> new_files;
  std::vector<Ambiguity> ambiguities;
};

/// Matches the present `files` with the `earlier` ones. The result points into `files`.
Recognition RecognizeFiles(lake::Lake& lake, FileHashes& hashes, std::span<const state::IngestedFile> earlier,
                           std::span<const lake::FoundFile> files, const RecognitionRules& rules);

}  // namespace mlv::ingest
