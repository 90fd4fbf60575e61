#pragma once

#include "lake/graph.h"
#include "server/replies.h"
#include "server/run_states.h"

// Runs, as the API shows them.
namespace mlv::server {

Json StepJson(const lake::ViewResult& step);
Json ListingJson(const RunListing& run);
/// Describes a run with only the status of each step.
Json ProgressJson(const RunState& state);
/// Describes a run in full. The sources of its steps are taken from `graph`.
Json RunJson(const RunState& state, const lake::Graph& graph);
/// The answer to a request that queued or cancelled a run.
Response AcceptedRun(const std::string& run_id);

}  // namespace mlv::server
