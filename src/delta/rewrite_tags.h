#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "delta/row_set.h"

// To remove some rows of a file without a deletion vector, a commit removes the file and adds a copy of its other rows.
// Our own commits say in tags which rows went and which files are such copies, so that nobody has to compare the two.
namespace mlv::delta {

/// Tags the `copies`, and returns the tags for the remove action of each file that loses `removed_rows`. All tags are
/// left out if they would be too large for the log.
std::vector<Properties> TagRewrite(std::span<const RowSet> removed_rows, std::vector<AddFile>& copies);

/// If the commit has rewrite tags, clears `data_change` on the rewritten files and their copies, and returns the
/// removed rows, keyed by the path of their file.
std::map<std::string, RowSet> TakeRemovedRows(Actions& commit);

}  // namespace mlv::delta
