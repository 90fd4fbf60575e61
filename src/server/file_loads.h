#pragma once

#include "server/bounded_output.h"
#include "server/query_job.h"

namespace mlv::server {

/// Loads the request's "paths", with its "options" and "types", into its "table" by its "mode". Without a table it
/// loads them into a scratch lake, and answers with their first rows, so what is shown is just what a load would give.
Response AnswerLoad(lake::Lake& lake, const QueryJob& job, BoundedOutput& output);

}  // namespace mlv::server
