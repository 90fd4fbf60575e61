#pragma once

#include <set>
#include <string>
#include <string_view>

// Handles the SQL dialects of dbt's adapters.
namespace mlv::exchange {

bool SpeaksSparkSql(std::string_view adapter);

/// Rewrites quoted names, strings and comments in Spark's syntax, and changes nothing else. Throws kUnsupported for an
/// unknown kind of string literal.
std::string WithSparkQuotes(std::string_view sql, std::string_view adapter);

/// Lists the constructs for which Spark may give other results than another database. `sql` must have Spark's quotes.
std::set<std::string> FindUnportableParts(std::string_view sql);

}  // namespace mlv::exchange
