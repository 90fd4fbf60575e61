#pragma once

#include <cstdint>

#include "engine/engine.h"
#include "engine/spark/connection.h"
#include "engine/spark/scan_sql.h"

namespace mlv::engine::spark {

/// A job whose SQL gives a plan's columns under their ColumnNames, or one dummy column if the plan has none.
struct PlannedJob {
  Job job;
  int64_t bytes_read = 0;
};

PlannedJob PlanJob(const Query& query, const plan::Settings& settings, const ScanWriter::TextStore& store_text);

/// Plans a query that Spark is given as text. Its columns keep their own names.
Job PlanJob(const QueryText& text, const plan::Settings& settings, const ScanWriter::TextStore& store_text);

}  // namespace mlv::engine::spark
