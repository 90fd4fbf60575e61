#pragma once

#include <optional>

#include "delta/actions.h"
#include "lake/fwd.h"
#include "lake/run.h"

namespace mlv::runs {

/// The parameter of a commit's operation that names its run.
inline constexpr const char* kRunParameter = "runId";

/// Returns the version of a view that a run committed, or nothing if there is none or the log no longer has it.
std::optional<delta::Version> FindCommitOfRun(lake::Catalog& catalog, const lake::ObjectName& view,
                                              const lake::RunResult& run);

}  // namespace mlv::runs
