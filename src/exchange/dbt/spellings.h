#pragma once

#include <string>
#include <string_view>

namespace mlv::exchange {

/// Gives Spark's name to the types in another database's casts, and turns AT TIME ZONE into functions. The text must
/// have Spark's quotes already.
std::string WithSparkSpellings(std::string_view sql, std::string_view adapter);

/// The same for one type, such as "character varying(20)".
std::string SparkTypeOf(std::string_view type, std::string_view adapter);

}  // namespace mlv::exchange
