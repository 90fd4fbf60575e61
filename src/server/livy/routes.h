#pragma once

#include <vector>

#include "server/api.h"

namespace mlv::server::livy {

/// Livy's sessions and SQL statements: at the root as Apache Livy has them, and below a lakehouse as Fabric does.
std::vector<Route> Routes();

}  // namespace mlv::server::livy
