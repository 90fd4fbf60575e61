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

/// The parsed arguments of a call of `read_files`.
struct FileQuery {
  std::string location;
  /// The reader's options. Their `format` is always set.
  formats::ReadOptions options;
  /// The columns from the option `schema`, which makes `is_complete` true, or else from `schemaHints`.
  Schema declared;
  bool is_complete = false;
  NewColumns new_columns = NewColumns::kAdd;
  /// The name of the column for values that fit no other. Empty if such values are not rescued.
  std::string rescued_column;
  /// The partition columns to take from folder names. If it is not set, all are taken.
  std::optional<std::vector<std::string>> partition_columns;

  // Filters on the files.
  std::string name_pattern;
  std::optional<int64_t> modified_after;
  std::optional<int64_t> modified_before;

  // Options that only a view heeds, and a direct read does not.
  bool skips_existing_files = false;
  bool allows_overwrites = false;
  bool sets_bad_files_aside = false;
};

/// Parses the request's options. Without the option `format`, it takes `known_format`, or else infers the format from
/// the files' names. Throws kInvalidProperty.
FileQuery ParseFileQuery(const Lake& lake, const plan::FileRequest& request, const std::string& known_format = {});

/// Returns the `rescued_column` that ParseFileQuery would give, without listing any files.
std::string RescuedColumnOf(const ast::FileRead& files);

/// Returns "csv", "json", "parquet" or "excel".
std::string FormatNameOf(const FileQuery& query);

/// Removes the files that the query's filters exclude from a listing.
void ChooseFiles(const FileQuery& query, FolderListing& listing);

}  // namespace mlv::lake
