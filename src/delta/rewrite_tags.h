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

/// Tags the copies, and returns the tags for removing each of the files that lose these rows. There are no tags if they
/// would swell the log.
std::vector<Properties> TagRewrite(std::span<const RowSet> removed_rows, std::vector<AddFile>& copies);

/// If the commit has such tags, marks the rewritten files and their copies as no change of data, and returns the rows
/// that went, by the path of their file.
std::map<std::string, RowSet> TakeRemovedRows(Actions& commit);

}  // namespace mlv::delta
