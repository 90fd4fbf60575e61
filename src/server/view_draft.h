#pragma once

#include "server/bounded_output.h"
#include "server/query_job.h"

namespace mlv::server {

/// Tries out a view's definition without saving or writing anything. The job's `prefix` has the view's settings. Its
/// `request` is the route's body, whose "part" asks for the first rows, the counts, or what saving would change.
Response AnswerDraft(lake::Lake& lake, statements::Session& session, const QueryJob& job, BoundedOutput& output);

}  // namespace mlv::server
