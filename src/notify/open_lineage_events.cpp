#include "notify/open_lineage_events.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "base/calendar.h"
#include "base/value_text.h"
#include "lake/catalog.h"
#include "lake/hashes.h"
#include "lake/task.h"
#include "notify/open_lineage_datasets.h"
#include "notify/open_lineage_facets.h"
#include "view/sensitivity.h"

namespace mlv::notify {
namespace {

/// Equal texts give equal UUIDs (version 8), so that another process can end the events of a run that died.
std::string UuidOfText(const std::string& text) {
  const std::string digits = lake::HashText("1" + text) + lake::HashText("2" + text);
  return fmt::format("{}-{}-8{}-8{}-{}", digits.substr(0, 8), digits.substr(8, 4), digits.substr(13, 3),
                     digits.substr(17, 3), digits.substr(20));
}

std::string UuidOfRun(const lake::RunResult& run) {
  std::string shape = run.run_id;
  std::ranges::replace_if(shape, [](char digit) { return std::isxdigit(static_cast<unsigned char>(digit)) != 0; }, '0');
  return shape == "00000000-0000-0000-0000-000000000000" ? run.run_id : UuidOfText(run.run_id);
}

/// A view's name has a period, so the job of a view never has the same name as the job of a run.
Json JobOfRun(const std::string& job_namespace, const lake::RunResult& run) {
  return {{"namespace", job_namespace},
          {"name", run.origin.schedule.empty() ? std::string(TriggerName(run.origin.trigger))
                                               : "schedule:" + run.origin.schedule}};
}

std::string_view EndingOf(lake::Status status) {
  if (status == lake::Status::kCompleted) return "COMPLETE";
  return status == lake::Status::kFailed ? "FAIL" : "ABORT";
}

Json MakeEvent(std::string_view type, int64_t micros, const std::string& run_id, const Json& job) {
  Json event{{"eventType", type}, {"eventTime", FormatInstant(micros)}, {"producer", kProducer}};
  event["schemaURL"] = std::string(kEventSchema) + "RunEvent";
  event["run"]["runId"] = run_id;
  event["run"]["facets"]["processing_engine"] =
      Facet("ProcessingEngineRunFacet", "1-1-1", {{"name", "LakeViews"}, {"version", MLV_VERSION}});
  event["job"] = job;
  event["inputs"] = Json::array();
  event["outputs"] = Json::array();
  return event;
}

void SetJobType(std::string_view type, Json& event) {
  event["job"]["facets"]["jobType"] =
      Facet("JobTypeJobFacet", "2-0-4", {{"processingType", "BATCH"}, {"integration", "LAKEVIEWS"}, {"jobType", type}});
}

void SetSql(const std::string& sql, Json& event) {
  if (!sql.empty())
    event["job"]["facets"]["sql"] = Facet("SQLJobFacet", "1-1-0", {{"query", sql}, {"dialect", "spark"}});
}

void SetError(const Error& error, Json& event) {
  event["run"]["facets"]["errorMessage"] =
      Facet("ErrorMessageRunFacet", "1-0-1", {{"message", error.what()}, {"programmingLanguage", "SQL"}});
}

Json EventOfRun(const std::string& job_namespace, const lake::RunResult& run, std::string_view type, int64_t micros) {
  Json event = MakeEvent(type, micros, UuidOfRun(run), JobOfRun(job_namespace, run));
  SetJobType("RUN", event);
  event["run"]["facets"]["lakeviews_run"] =
      OwnRunFacet({{"trigger", TriggerName(run.origin.trigger)}, {"gitCommit", JsonOrNull(run.origin.git_commit)}});
  return event;
}

Json EventOfStep(const std::string& job_namespace, const lake::RunResult& run, const lake::ObjectName& step,
                 std::string_view type, int64_t micros) {
  Json event = MakeEvent(type, micros, UuidOfText(run.run_id + " " + step.ToString()),
                         {{"namespace", job_namespace}, {"name", step.ToString()}});
  event["run"]["facets"]["parent"] =
      Facet("ParentRunFacet", "1-2-0", {{"run", {{"runId", UuidOfRun(run)}}}, {"job", JobOfRun(job_namespace, run)}});
  return event;
}

void DescribeTask(lake::Catalog& catalog, const lake::ObjectName& name, Json& event) {
  const std::optional<lake::Task> task = lake::ReadTask(catalog.lake(), name);
  if (!task) return;
  SetSql(task->sql, event);
  AddDescriptiveFacets("Job", task->comment, task->properties, event["job"]["facets"]);
  event["inputs"] = InputsJson(catalog, task->reads);
  for (const lake::ObjectName& written : task->writes) event["outputs"].push_back(DatasetJson(catalog, written));
}

/// Returns the view's record, but only if the view is still as this refresh left it.
std::optional<lake::Record> RecordOfRefresh(const lake::Object& view, const lake::RunResult& run,
                                            const lake::ViewResult& step) {
  std::optional<lake::Record> record = lake::ReadRecord(*view.RequireSnapshot());
  if (!record || step.status != lake::Status::kCompleted) return std::nullopt;
  const bool is_older = step.policy == lake::Policy::kNone && record->result.started_micros <= step.started_micros;
  return record->run_id == run.run_id || is_older ? record : std::nullopt;
}

void DescribeView(lake::Catalog& catalog, const lake::RunResult& run, const lake::ViewResult& step, Json& event) {
  // If a change of definition failed, the lake does not have the definition that the run tried.
  const bool redefines = run.origin.trigger == lake::RunTrigger::kCreate || run.origin.IsDeployment();
  const bool is_completed = step.status == lake::Status::kCompleted;
  const lake::ObjectPtr view = redefines && !is_completed ? nullptr : catalog.Find(step.name);
  event["outputs"].push_back(DatasetJson(catalog, step.name));
  AddAssertions(view.get(), step, event["outputs"][0]);
  if (!view || !view->definition) return;

  const lake::Definition& definition = *view->definition;
  SetSql(definition.query, event);
  AddDescriptiveFacets("Job", view->comment, view::WithInheritedSensitivity(catalog, *view), event["job"]["facets"]);
  std::vector<lake::ObjectName> sources = definition.Inputs();
  std::ranges::stable_partition(sources, [](const lake::ObjectName& source) { return !source.schema.empty(); });
  const std::optional<lake::Record> record = RecordOfRefresh(*view, run, step);
  event["inputs"] = InputsJson(catalog, sources, record);
  if (record) AddMeasures(*view, step, event["outputs"][0]);
  if (is_completed) AddColumnLineage(catalog, *view, event["outputs"][0]);
}

Json RefreshFacet(const lake::ViewResult& step) {
  return OwnRunFacet({{"status", lake::StatusName(step.status)},
                      {"policy", step.policy ? Json(lake::PolicyName(*step.policy)) : Json()},
                      {"reason", step.reason},
                      {"rowsProcessed", step.rows_processed},
                      {"rowsDropped", step.rows_dropped},
                      {"rowsInserted", step.rows_inserted},
                      {"rowsDeleted", step.rows_deleted}});
}

}  // namespace

RunEvents::RunEvents(std::string job_namespace, const lake::RunResult& run)
    : job_namespace_(std::move(job_namespace)), run_(&run) {}

std::string RunEvents::RunStart() const {
  return Dump(EventOfRun(job_namespace_, *run_, "START", run_->started_micros));
}

// Durations are truncated to milliseconds. Adding one keeps a step's end after its start, and adding two keeps the
// run's end after the ends of its steps.
std::string RunEvents::RunEnd() const {
  const int64_t micros = run_->started_micros + ((run_->duration_ms + 2) * kMicrosPerMilli);
  Json event = EventOfRun(job_namespace_, *run_, EndingOf(run_->status), micros);
  const auto failed = std::ranges::find(run_->views, lake::Status::kFailed, &lake::ViewResult::status);
  if (failed != run_->views.end() && failed->error) SetError(*failed->error, event);
  return Dump(event);
}

std::string RunEvents::StepStart(const lake::ObjectName& step, int64_t micros) const {
  return Dump(EventOfStep(job_namespace_, *run_, step, "START", micros));
}

std::string RunEvents::StepEnd(lake::Catalog& catalog, const lake::ViewResult& step) const {
  const int64_t micros = step.started_micros + ((step.duration_ms + 1) * kMicrosPerMilli);
  Json event = EventOfStep(job_namespace_, *run_, step.name, EndingOf(step.status), micros);
  SetJobType(step.is_task ? "TASK" : "VIEW", event);
  event["run"]["facets"]["lakeviews_refresh"] = RefreshFacet(step);
  if (step.error) SetError(*step.error, event);
  try {
    step.is_task ? DescribeTask(catalog, step.name, event) : DescribeView(catalog, *run_, step, event);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): how the step ended must be told, even without the details
  }
  return Dump(event);
}

}  // namespace mlv::notify
