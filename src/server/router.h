#pragma once

#include <vector>

#include "server/api.h"

namespace mlv::server {

/// Authenticates each request, calls its route, and turns any exception into an error response.
class Router {
 public:
  Router(Api& api, Guard& guard);

  Response Answer(const Request& request) const;

 private:
  /// Sets `route` and `caller` as soon as they are known, so that they can be logged even if it throws.
  Response Dispatch(const Request& request, const Route*& route, Caller& caller) const;

  Api* api_;
  Guard* guard_;
  std::vector<Route> routes_;
};

}  // namespace mlv::server
