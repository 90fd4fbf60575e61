#pragma once

#include <optional>

#include "lake/catalog.h"
#include "lake/run.h"

namespace mlv::runs {

/// The parameter of a commit's operation that names its run.
inline constexpr const char* kRunParameter = "runId";

/// The version of a view that a run committed. Empty if there is none, or if the log no longer has it.
std::optional<delta::Version> FindCommitOfRun(lake::Catalog& catalog, const lake::ObjectName& view,
                                              const lake::RunResult& run);

}  // namespace mlv::runs
