#pragma once

#include <string>
#include <string_view>

namespace mlv::exchange {

/// Replaces the types in another database's casts with Spark's, and turns AT TIME ZONE into function calls. `sql` must
/// have Spark's quotes already.
std::string WithSparkSpellings(std::string_view sql, std::string_view adapter);

/// Returns Spark's name for one type of another database, such as "character varying(20)".
std::string SparkTypeOf(std::string_view type, std::string_view adapter);

}  // namespace mlv::exchange
