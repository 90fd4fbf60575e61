#pragma once

#include <string>

#include "duck/fwd.h"
#include "engine/spark/tables.h"

// The rules of an increment ask many small questions about rows that Spark has just written, such as their keys or
// their bounds. A job for each would cost far more than reading the files here.
namespace mlv::engine::spark {

/// Returns a DuckDB SELECT of all rows of a held result, which must have at least one column and one file.
std::string ReadBackSql(const HeldFiles& held, duck::Database& database);

/// If the plan only picks columns of a small result, or counts or bounds them, gives the same plan for the embedded
/// engine. Otherwise it returns null, since anything that computes values must have Spark's own answer.
plan::PlanPtr ReadBackSummary(const plan::PlanPtr& plan, duck::Database& database);

}  // namespace mlv::engine::spark
