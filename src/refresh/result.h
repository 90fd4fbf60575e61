#pragma once

#include <functional>

#include "refresh/check.h"

// Builds the result that the ledger and the user get from the values of a refresh's steps.
namespace mlv::refresh {

lake::ViewResult ResultOfNoRefresh(const RefreshPlan& plan);
lake::ViewResult ResultOfRows(const RefreshPlan& plan, const StagedRows& rows, const Quality& quality);
/// `quality` is blank if the refresh did not get as far as checking its rows.
lake::ViewResult ResultOfFailure(const RefreshPlan& plan, const Quality& quality, const Error& error);

/// Runs and times the work on one view, and turns an exception into the result's error. The work has used up its
/// retries by then, so a kDeltaConflict becomes a kRefreshConflict.
lake::ViewResult TimeStep(const lake::ObjectName& name, const std::function<lake::ViewResult()>& work);
/// Marks a result as failed, and turns a kDeltaConflict into a kRefreshConflict.
void MarkFailed(lake::ViewResult& result, const Error& error);

}  // namespace mlv::refresh
