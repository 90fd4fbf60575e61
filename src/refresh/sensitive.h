#pragma once

#include <vector>

#include "base/error.h"
#include "delta/actions.h"
#include "lake/catalog.h"
#include "lake/live_run.h"

namespace mlv::refresh {

/// An error that arose while a view read its own files, as it may be shown. Nothing upstream bears on those, so the
/// view's properties decide.
Error Disclosable(const Error& error, const delta::Properties& view);

/// If the run met a sensitive view, deletes the rows that it and its dependants kept before they became sensitive.
void ForgetSensitiveRowsAfter(const std::vector<lake::ViewResult>& results, lake::Catalog& catalog, lake::LiveRun& run);

}  // namespace mlv::refresh
