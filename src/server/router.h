#pragma once

#include <vector>

#include "server/api.h"

namespace mlv::server {

/// Takes each request past the guard to its route, and turns whatever goes wrong into a response.
class Router {
 public:
  Router(Api& api, Guard& guard);

  Response Answer(const Request& request) const;

 private:
  /// Sets `route` and `caller` as soon as they are known.
  Response Dispatch(const Request& request, const Route*& route, Caller& caller) const;

  Api* api_;
  Guard* guard_;
  std::vector<Route> routes_;
};

}  // namespace mlv::server
