#pragma once

#include <string>

#include "exchange/dbt/manifest.h"

namespace mlv::exchange {

/// One of dbt's unit tests as a TEST statement. Throws kUnsupported with the reason why it cannot be one.
std::string UnitTestSql(const Manifest& manifest, const SortedJson& test);

}  // namespace mlv::exchange
