#pragma once

#include "refresh/new_view.h"

// Runs of a single view, which SQL statements start.
namespace mlv::pipeline {

/// Refreshes one view, and reads no more of the lake than that view needs. Throws kViewNotFound.
lake::RunResult RunOne(lake::Lake& lake, const lake::ObjectName& view, refresh::Mode mode);

/// Creates and fills a materialized view in one commit, replacing the catalog's view of that name if there is one. A
/// failure leaves the view as it was. It is returned in the result if rows had been checked by then, and otherwise
/// thrown. After a kDeltaConflict the view must be bound again.
lake::RunResult CreateView(lake::Catalog& catalog, const refresh::NewView& view);

/// Removes the rows of some files from a view of files and from its copy of them. Every failure is thrown, and leaves
/// the view as it was. After a kDeltaConflict, call it again with a new catalog.
lake::RunResult ForgetFiles(lake::Catalog& catalog, const lake::ObjectName& name, const ast::ForgetFiles& statement);

}  // namespace mlv::pipeline
