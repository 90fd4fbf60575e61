#include "trace/trace.h"

#include <fmt/format.h>

#include <map>

#include "base/error_code.h"
#include "plan/conform.h"
#include "trace/report.h"
#include "view/sensitivity.h"

namespace mlv::trace {

void Report::Add(int level, FindingKind kind, const Located& where, const plan::PlanPtr& rows, std::string note) {
  Finding& finding = findings_.emplace_back(Finding{.level = level,
                                                    .kind = kind,
                                                    .object = where.name.ToString(),
                                                    .version = where.version(),
                                                    .note = std::move(note)});
  if (kind == FindingKind::kRemark) return;
  finding.count = finder_.Count(rows);
  if (!rows || is_sensitive_) return;
  finding.rows = rows;
  plan::Expressions keys = plan::MakeReferences(rows->columns);
  std::erase_if(keys, [](const plan::ExpressionPtr& key) { return Comparable(key) != key; });
  keys.resize(std::min<size_t>(keys.size(), 3));
  const plan::PlanPtr sorted =
      keys.empty() ? rows : plan::MakeSort(rows, keys, std::vector<plan::SortOrder>(keys.size()));
  finding.sample = finder_.Read(plan::MakeLimit(sorted, request_.sample_rows));
}

bool Report::Attempt(int level, const Located& where, const std::function<void()>& step) try {
  step();
  return true;
} catch (const Error& error) {
  if (error.code() == ErrorCode::kCancelled || error.code() == ErrorCode::kInternal) throw;
  // A message may name a source, or quote a row of one.
  const std::string cause = request_.may_see ? std::string(ErrorCodeName(error.code())) : error.MessageWithoutValues();
  Add(level, FindingKind::kRemark, where, nullptr, "cannot be traced further: " + cause);
  return false;
}

std::vector<Finding> Trace(lake::Catalog& catalog, const Request& request) {
  if (request.object->kind == lake::ObjectKind::kPlainView) {
    throw Error({.code = ErrorCode::kWrongObjectType,
                 .message = request.object->name.Quoted() + " is a plain view, which has no rows of its own to trace",
                 .hint = "Trace a materialized view that reads it, or a table that it reads."});
  }
  request.object->RequireSnapshot();
  const Located start = Located::In(catalog, request.object);
  const bool is_sensitive = view::IsSensitive(catalog, *request.object);
  Report report(catalog, request);
  report.SetSensitive(is_sensitive);
  try {
    if (request.kind == ast::TraceKind::kRejected) {
      TraceRejected(report, start);
      return std::move(report.findings());
    }
    const plan::PlanPtr rows = report.finder().Hold(request.choose(ScanWithAddresses(*start.object->rows)));
    report.Add(0, FindingKind::kRows, start, rows ? WithoutAddresses(rows) : nullptr);
    if (request.kind == ast::TraceKind::kHistory) TraceHistory(report, start);
    if (rows && request.kind == ast::TraceKind::kSources) TraceSources(report, start, rows);
    if (rows && request.kind == ast::TraceKind::kForward) TraceDestinations(report, start, rows);
  } catch (const Error& error) {
    throw is_sensitive ? lake::WithholdValues(error) : error;
  }
  return std::move(report.findings());
}

plan::PlanPtr RowsOfObject(const std::vector<Finding>& findings, const lake::ObjectName& name) {
  plan::PlanPtr all;
  for (const Finding& finding : findings) {
    const bool is_wanted = finding.kind == FindingKind::kRows && finding.object == name.ToString();
    if (!is_wanted || finding.count == 0) continue;
    if (!finding.rows) throw Error(ErrorCode::kNotAllowed, "these rows are sensitive, so a trace only counts them");
    // An object may be reached at several levels.
    all = all ? UnionAll(all, Without(plan::ConformRows(finding.rows, plan::SchemaOf(*all), {}), all)) : finding.rows;
  }
  if (!all) throw Error(ErrorCode::kTableNotFound, "the trace reaches no rows of " + name.Quoted());
  return all;
}

}  // namespace mlv::trace
