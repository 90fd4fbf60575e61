#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "delta/actions.h"
#include "duck/database.h"
#include "engine/file_origin.h"

// DuckDB finds a file's fields by name, in any letter case only within ASCII, and fails on a struct in which it finds
// none. Where that may not do, the files' footers tell under which names to ask for the fields.
namespace mlv::engine {

/// Files that name their fields alike.
struct NamedFiles {
  /// Positions among the given files.
  std::vector<size_t> positions;
  /// The physical columns, with every field under the name that it has in these files. A struct may have one more
  /// field at its end, which is of no interest.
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
