#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/read_options.h"
#include "lake/files/location.h"
#include "plan/catalog.h"

namespace mlv::lake {

/// What becomes of a column that neither the option `schema` nor an earlier file has.
enum class NewColumns : uint8_t { kAdd, kRescue, kFail, kIgnore };

/// What `read_files` asks for.
struct FileQuery {
  std::string location;
  /// Its format is set.
  formats::ReadOptions options;
  /// From the option `schema`, which makes `is_complete` true, or from `schemaHints`.
  Schema declared;
  bool is_complete = false;
  NewColumns new_columns = NewColumns::kAdd;
  /// Empty if nothing is rescued.
  std::string rescued_column;
  /// Not set for all that the folders give.
  std::optional<std::vector<std::string>> partition_columns;

  // These choose files.
  std::string name_pattern;
  std::optional<int64_t> modified_after;
  std::optional<int64_t> modified_before;

  // Only a view heeds these.
  bool skips_existing_files = false;
  bool allows_overwrites = false;
  bool sets_bad_files_aside = false;
};

/// Without the option `format`, it takes `known_format`, or else the one that the files' names tell. Throws
/// kInvalidProperty.
FileQuery ParseFileQuery(const Lake& lake, const plan::FileRequest& request, const std::string& known_format = {});

/// The same as that of the parsed query, without a look at the files.
std::string RescuedColumnOf(const ast::FileRead& files);

/// "csv", "json" or "parquet".
std::string FormatNameOf(const FileQuery& query);

/// Takes the files that the query's options leave out from a listing.
void ChooseFiles(const FileQuery& query, FolderListing& listing);

}  // namespace mlv::lake
