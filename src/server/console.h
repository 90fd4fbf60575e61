#pragma once

#include "server/http.h"

namespace mlv::server {

/// Serves the console's file at the request's path. Any other path outside /assets/ gets index.html, which does its own
/// routing. Throws a Refusal.
Response ConsoleFile(const Request& request);

}  // namespace mlv::server
