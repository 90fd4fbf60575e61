#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "ingest/folder/file_hashes.h"
#include "ingest/folder/settings.h"

// Tells the files that were taken before from new ones, for views of files and for `mlv load` alike. Content alone
// cannot: a file with the content of an earlier one may be that one moved, or a later delivery of equal rows. It is the
// same file if its time of modification says so too, or its name does, as when a.csv becomes done/a.csv.gz.
namespace mlv::ingest {

struct RecognitionRules {
  RepeatedFiles repeated_files = RepeatedFiles::kFail;
  /// Whether a file under the name of one that was found missing is that one, if it begins with that one's content.
  bool trusts_names = false;
  /// Whether the files are all that there are, so that an earlier one which is not among them has left its place.
  bool sees_all_files = true;
  /// The columns of the earlier files, and how to read them.
  formats::InputRequest reading;
};

/// Where an earlier file is now.
struct Sighting {
  /// Null if it was not found.
  const lake::FoundFile* file = nullptr;
  /// Otherwise its content is the same.
  bool has_grown = false;
};

/// A file whose rows may or may not have been taken.
struct Doubt {
  enum class Kind : uint8_t {
    kSameContent,  // It has the content of a file that is not there.
    kMoreContent,  // It begins with the content of such a file.
    kSameName,     // It is named as if it were such a file, but holds something else.
    kCopy,         // All of its content is in another file that is there.
    kOverlap,      // It is an archive, and some of its members were taken on their own.
  };

  Kind kind = Kind::kSameContent;
  const lake::FoundFile* file = nullptr;
  /// The path of the other file.
  std::string other;

  /// Such as "b.csv has the same content as a.csv, which was taken before".
  std::string Describe() const;
  /// Whether RepeatedFiles::kMoved settles it. kNew settles any.
  bool MayBeMove() const { return kind != Kind::kSameName && kind != Kind::kOverlap; }
};

/// Each file is in one of these.
struct Recognition {
  /// One for each earlier file.
  std::vector<Sighting> sightings;
  /// Those that add no rows, such as a compressed copy beside its original.
  std::vector<const lake::FoundFile*> copies;
  std::vector<const lake::FoundFile*> new_files;
  std::vector<Doubt> doubts;
};

/// The result points into `files`.
Recognition RecognizeFiles(lake::Lake& lake, FileHashes& hashes, std::span<const state::IngestedFile> earlier,
                           std::span<const lake::FoundFile> files, const RecognitionRules& rules);

}  // namespace mlv::ingest
