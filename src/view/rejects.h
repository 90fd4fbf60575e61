#pragma once

#include <vector>

#include "incremental/change.h"
#include "state/store.h"
#include "view/binding.h"

// The rows that a view's DROP constraints leave out. They are kept as side files of rows with signed weights: a rebuild
// writes them all, and an increment adds a file with the changes.
namespace mlv::view {

/// Adds the reasons for rejection to rows of the view's plan. The result has the names of the rules that each row
/// breaks, its join keys, the view's columns, and then the columns in `also`.
plan::PlanPtr ExplainRejection(const BoundView& view, const plan::PlanPtr& rows, const plan::Columns& also = {});
/// Adds the same two columns to stored rows that break one rule on the whole view.
plan::PlanPtr ExplainRejection(const std::string& rule, const plan::PlanPtr& rows);

/// Adds the dropped rows of a net change of the view's plan to `files`, and returns the files that then hold them all.
std::vector<lake::StateFile> WriteRejects(write::StagedCommit& commit, const BoundView& view,
                                          const incremental::Change& change, int64_t clock_micros,
                                          std::vector<lake::StateFile> files);
/// Returns files with the same rejected rows under the view's new columns. It is for a table that only appends.
std::vector<lake::StateFile> CarryRejects(write::StagedCommit& commit, const BoundView& view,
                                          std::vector<lake::StateFile> files);
/// Rewrites the rejected rows, netted, keeping only those that `keep` lets pass. The plan that `keep` gets has the
/// view's columns by name, among others.
std::vector<lake::StateFile> RewriteRejects(write::StagedCommit& commit, const std::vector<lake::StateFile>& files,
                                            const std::function<plan::PlanPtr(plan::PlanPtr)>& keep);

/// Reads the rejected rows in `files`, with their reasons, for a view with these columns.
plan::PlanPtr ReadRejects(lake::Lake& lake, const storage::Place& view, const Schema& columns,
                          const std::vector<lake::StateFile>& files);

storage::Place FolderOfRejects(const storage::Place& view);
/// Whether the record names the view's rejected rows, and they are there.
bool HasRejects(const storage::Place& view, const lake::Record& record);

/// Returns the columns in which rejected rows are stored. They are numbered, and so are nested fields, whose names
/// Delta may not allow.
Schema StoredRejectColumns(const Schema& view_columns);
/// Casts each of a plan's first columns to the type at its position.
plan::PlanPtr WithTypes(const plan::PlanPtr& rows, const Schema& types);

}  // namespace mlv::view
