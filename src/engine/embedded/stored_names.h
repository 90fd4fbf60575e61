#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "delta/actions.h"
#include "duck/fwd.h"
#include "engine/file_origin.h"

// DuckDB matches a file's fields by name, ignoring case only within ASCII, and fails on a struct in which no field
// matches. Where that could go wrong, this module reads the footers to learn under which names to ask for the fields.
namespace mlv::engine {

/// A group of files that store the table's fields under the same names.
struct NamedFiles {
  /// The files' positions in the list that was given to GroupByStoredNames.
  std::vector<size_t> positions;
  /// The physical columns, with every field under the name that it has in these files. A struct may have an extra last
  /// field, which is read only to tell whether the struct is NULL.
  Schema columns;
};

/// Whether the physical columns `stored` of a table may not be found by their names in files of this origin.
bool MayHaveOtherNames(const delta::Metadata& metadata, const Schema& stored, FileOrigin origin);

/// Reads the footers of the files at `paths`. A table that maps columns by id finds its fields by their ids, and throws
/// kInvalidFile for a file that has none.
std::vector<NamedFiles> GroupByStoredNames(const delta::Metadata& metadata, const Schema& stored,
                                           std::span<const delta::AddFile* const> files,
                                           std::span<const std::string> paths, duck::Database& database);

}  // namespace mlv::engine
