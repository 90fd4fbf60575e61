#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/data_type.h"

// How the columns of single files differ from those of their view.
namespace mlv::ingest {

struct ColumnsOfFile {
  std::string file;
  /// The NameKey of each of the file's columns.
  std::set<std::string> keys;
};

/// A file that lacks columns of earlier files, and has new ones which may be the same under other names.
struct PossibleRename {
  std::string file;
  std::vector<std::string> lacking;
  std::vector<std::string> added;
};

/// Finds the files that seem to have renamed a column. `columns` are those of all files together, and `known` those
/// that earlier refreshes established.
std::vector<PossibleRename> FindPossibleRenames(std::span<const ColumnsOfFile> files, const Schema& columns,
                                                const Schema& known);

/// Returns warnings, as whole sentences, that name each column which some file lacks.
std::vector<std::string> DescribeLackingColumns(std::span<const ColumnsOfFile> files, const Schema& columns);

}  // namespace mlv::ingest
