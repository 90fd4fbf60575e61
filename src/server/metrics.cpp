#include "server/metrics.h"

#include <fmt/format.h>

#include "base/calendar.h"
#include "base/text.h"

namespace mlv::server {
namespace {

std::string QuoteLabel(std::string_view value) {
  std::string quoted = "\"";
  for (const char character : ToValidUtf8(value)) {
    if (character == '"' || character == '\\' || character == '\n') quoted += '\\';
    quoted += character == '\n' ? 'n' : character;
  }
  return quoted + '"';
}

}  // namespace

Metric::Metric(std::string_view name, std::string_view type, std::string_view help)
    : name_(name), heading_(fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help, type)) {}

void Metric::Add(Labels labels, double amount) {
  std::string key;
  for (const auto& [label, value] : labels)
    key += fmt::format("{}{}={}", key.empty() ? '{' : ',', label, QuoteLabel(value));
  samples_[key.empty() ? key : key + '}'] += amount;
}

std::string Metric::Text() const {
  std::string text = heading_;
  for (const auto& [labels, value] : samples_) text += fmt::format("{}{} {}\n", name_, labels, value);
  return text;
}

void Counters::DeclareRoute(std::string_view method, std::string_view route) {
  const std::scoped_lock lock(mutex_);
  request_seconds_.Add({{"method", method}, {"route", route}}, 0);
}

void Counters::CountRequest(std::string_view method, std::string_view route, int status, int64_t millis) {
  const std::scoped_lock lock(mutex_);
  requests_.Add({{"method", method}, {"route", route}, {"status", std::to_string(status)}}, 1);
  request_seconds_.Add({{"method", method}, {"route", route}}, static_cast<double>(millis) / 1000);
}

void Counters::CountRun(const lake::RunResult& run) {
  const std::scoped_lock lock(mutex_);
  runs_.Add({{"trigger", TriggerName(run.origin.trigger)}, {"status", lake::StatusName(run.status)}}, 1);
  run_seconds_.Add({{"trigger", TriggerName(run.origin.trigger)}}, static_cast<double>(run.duration_ms) / 1000);
  for (const lake::ViewResult& view : run.views) {
    refreshes_.Add(
        {{"policy", view.policy ? lake::PolicyName(*view.policy) : ""}, {"status", lake::StatusName(view.status)}}, 1);
  }
}

std::string Counters::Text() const {
  const std::scoped_lock lock(mutex_);
  return requests_.Text() + request_seconds_.Text() + runs_.Text() + run_seconds_.Text() + refreshes_.Text();
}

std::string OverviewMetrics(const report::Overview& overview) {
  Metric fresh("mlv_view_fresh", "gauge", "1 if a refresh would have nothing to do.");
  Metric failed("mlv_view_failed", "gauge", "1 if its last refresh failed.");
  Metric time("mlv_view_last_refresh_timestamp_seconds", "gauge", "When its last refresh started.");
  Metric rows("mlv_view_rows", "gauge", "Its rows.");
  Metric dropped("mlv_view_rows_dropped", "gauge", "The rows that its rules keep out.");
  Metric overdue("mlv_source_overdue", "gauge", "1 if it has gone unchanged for longer than it may.");
  for (const auto& [name, state] : overview.states) {
    const std::string text = name.ToString();
    const Labels view{{"view", text}};
    if (state.age) overdue.Add({{"source", text}}, state.age->is_overdue ? 1 : 0);
    if (state.object && state.object->kind == lake::ObjectKind::kMaterializedView) {
      fresh.Add(view, state.object->freshness == refresh::Freshness::kFresh ? 1 : 0);
    }
    if (!state.last) continue;
    failed.Add(view, state.last->status == lake::Status::kFailed ? 1 : 0);
    time.Add(view, static_cast<double>(state.last->started_micros) / kMicrosPerSecond);
    if (!state.last->standing) continue;
    rows.Add(view, static_cast<double>(state.last->standing->rows));
    dropped.Add(view, static_cast<double>(state.last->standing->rows_dropped));
  }
  return fresh.Text() + failed.Text() + time.Text() + rows.Text() + dropped.Text() + overdue.Text();
}

}  // namespace mlv::server
