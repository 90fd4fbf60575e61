#pragma once

#include <string>

#include "exchange/dbt/manifest.h"

namespace mlv::exchange {

/// Converts one of dbt's unit tests to a TEST statement. Throws kUnsupported, with the reason, if that is impossible.
std::string UnitTestSql(const Manifest& manifest, const SortedJson& test);

}  // namespace mlv::exchange
