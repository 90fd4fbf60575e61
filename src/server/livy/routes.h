#pragma once

#include <vector>

#include "server/api.h"

namespace mlv::server::livy {

/// The routes of Livy's sessions and SQL statements, both at the root as in Apache Livy and below a lakehouse as in
/// Fabric.
std::vector<Route> Routes();

}  // namespace mlv::server::livy
