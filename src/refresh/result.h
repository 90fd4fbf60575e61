#pragma once

#include <functional>

#include "refresh/check.h"

// Makes the result that the ledger and the user get from the values of a refresh's steps.
namespace mlv::refresh {

lake::ViewResult ResultOfNoRefresh(const RefreshPlan& plan);
lake::ViewResult ResultOfRows(const RefreshPlan& plan, const StagedRows& rows, const Quality& quality);
/// `quality` is blank if the refresh did not get as far as checking its rows.
lake::ViewResult ResultOfFailure(const RefreshPlan& plan, const Quality& quality, const Error& error);

/// Times the work on one view of a run, and makes what it throws the result's error. By now the view has lost every
/// race that it may try again, so a kDeltaConflict becomes a kRefreshConflict.
lake::ViewResult TimeStep(const lake::ObjectName& name, const std::function<lake::ViewResult()>& work);
/// Marks a result as failed in the same way.
void MarkFailed(lake::ViewResult& result, const Error& error);

}  // namespace mlv::refresh
