#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lake/fwd.h"
#include "lake/object.h"
#include "sql/statement.h"
#include "trace/findings.h"

// Accounts for rows: where they came from, where they went, and when they changed.
namespace mlv::trace {

struct Request {
  ast::TraceKind kind = ast::TraceKind::kSources;
  lake::ObjectPtr object;
  /// Filters rows down to the ones to trace. It gets rows with the object's columns, or with those of its rejected
  /// rows.
  std::function<plan::PlanPtr(const plan::PlanPtr& rows)> choose;
  int64_t sample_rows = 10;
  /// If this is set, a trace of sources shows only the tables and views that it accepts.
  std::function<bool(const lake::ObjectName&)> may_see;
};

/// Runs a trace. The first finding has the chosen rows. Throws kWrongObjectType for a plain view, which stores no rows.
std::vector<Finding> Trace(lake::Catalog& catalog, const Request& request);

/// Returns all rows of one table or view among the findings. Throws kTableNotFound if the trace did not reach it.
plan::PlanPtr RowsOfObject(const std::vector<Finding>& findings, const lake::ObjectName& name);

}  // namespace mlv::trace
