#pragma once

#include "server/bounded_output.h"
#include "server/query_job.h"

namespace mlv::server {

/// Finds out about a definition that has not been saved, and writes nothing. The job's prefix has its settings, and its
/// request is the body of the route, whose "part" asks for its first rows, its counts, or what saving it would change.
Response AnswerDraft(lake::Lake& lake, statements::Session& session, const QueryJob& job, BoundedOutput& output);

}  // namespace mlv::server
