#pragma once

#include "server/bounded_output.h"
#include "server/query_job.h"

namespace mlv::server {

/// Loads the files in the job's request ("paths", "options", "types") into its "table", according to its "mode".
/// Without a table it previews: it loads into a scratch lake and returns the first rows, which are just what a real
/// load gives.
Response AnswerLoad(lake::Lake& lake, const QueryJob& job, BoundedOutput& output);

}  // namespace mlv::server
