#pragma once

#include "refresh/refresh_plan.h"

// The first step of a refresh.
namespace mlv::refresh {

/// How much a decision may read.
enum class Evidence : uint8_t {
  kLogs,  // Only the sources' logs, the view's record and the listing of its folder.
  kRows,  // Also the rows of files that a source has rewritten, to find those that differ.
};

/// Works out what a refresh of a stored view would do now, and why. Throws if the view's definition is not valid in the
/// lake as it is.
RefreshPlan Decide(lake::Catalog& catalog, const lake::ObjectName& view, Mode mode, int64_t clock_micros,
                   Evidence evidence = Evidence::kRows);

/// Throws kSchemaMismatch if the plan would drop a column of the view, or retype it other than by widening.
void RefuseLossOfColumns(const RefreshPlan& plan);
/// Throws as RefuseLossOfColumns does, or throws kNotIncremental if the plan is a rebuild and its mode forbids that.
void RefuseForbidden(const RefreshPlan& plan);

/// Chooses the layout of a view's new files by its property, or else by the lake's settings. Failing both, a view on
/// OneLake that no other view reads is taken to serve a report, and is laid out for Direct Lake.
lake::Layout ChooseLayout(lake::Catalog& catalog, const lake::Object& view);

}  // namespace mlv::refresh
