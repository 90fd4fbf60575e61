#pragma once

#include <vector>

#include "incremental/change.h"
#include "state/store.h"
#include "view/binding.h"

// The rows that a view's constraints leave out. They are kept as side files of signed rows, which add up to them: a
// rebuild writes them all, and an increment adds a file with those that came and went.
namespace mlv::view {

/// Explains rows that have the columns of the view's plan. The result has the rules that each breaks, its join keys,
/// the view's columns, and then those `also` given.
plan::PlanPtr ExplainRejection(const BoundView& view, const plan::PlanPtr& rows, const plan::Columns& also = {});
/// Adds the rule's name to stored rows that break a rule on the whole view.
plan::PlanPtr ExplainRejection(const std::string& rule, const plan::PlanPtr& rows);

/// Adds the dropped rows of a net change of the view's plan to `files`, and gives the files that then hold them all.
std::vector<lake::StateFile> WriteRejects(write::StagedCommit& commit, const BoundView& view,
                                          const incremental::Change& change, int64_t clock_micros,
                                          std::vector<lake::StateFile> files);
/// For a table that only appends, and whose columns grow: gives files with the same rows under the new columns.
std::vector<lake::StateFile> CarryRejects(write::StagedCommit& commit, const BoundView& view,
                                          std::vector<lake::StateFile> files);
/// Writes those that `keep` lets pass anew, without any that were taken back. It is given the view's columns by name,
/// among others.
std::vector<lake::StateFile> RewriteRejects(write::StagedCommit& commit, const std::vector<lake::StateFile>& files,
                                            const std::function<plan::PlanPtr(plan::PlanPtr)>& keep);

/// The explained rows in such files, for a view with these columns.
plan::PlanPtr ReadRejects(lake::Lake& lake, const storage::Place& view, const Schema& columns,
                          const std::vector<lake::StateFile>& files);

storage::Place FolderOfRejects(const storage::Place& view);
/// Whether the record names the view's rejected rows, and they are there.
bool HasRejects(const storage::Place& view, const lake::Record& record);

/// Explained rows are stored by position, and without the names of nested fields, which Delta may not allow.
Schema StoredRejectColumns(const Schema& view_columns);
/// Casts each of a plan's first columns to the type at its position.
plan::PlanPtr WithTypes(const plan::PlanPtr& rows, const Schema& types);

}  // namespace mlv::view
