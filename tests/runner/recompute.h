#pragma once

#include <string>

#include "lake/lake.h"

namespace mlv::runner {

/// Empty if the view holds what its query gives at the clock of its last refresh, less the rows that its constraints
/// drop; for small tables, also with DuckDB's optimiser off. Otherwise a diff. A query that draws random values is not
/// compared.
std::string CompareWithRecompute(lake::Lake& lake, const lake::ObjectName& view);

}  // namespace mlv::runner
