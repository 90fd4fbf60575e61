#include "statements/new_views.h"

#include <fmt/format.h>

#include "base/text.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "pipeline/run.h"
#include "pipeline/single_view.h"
#include "plan/binder.h"
#include "schedule/documents.h"
#include "sql/parser.h"
#include "sql/table_names.h"
#include "statements/declarations.h"
#include "statements/dependants.h"
#include "statements/runs.h"
#include "view/history/frozen_rows.h"
#include "write/namespace.h"
#include "write/power_bi.h"

namespace mlv::statements {
namespace {

/// `schema` is where the reader looks up its names, and `visible` says which temporary views it sees.
void StoreTemporaryViews(Context& context, const ast::Query& reader, const std::string& schema,
                         const std::function<bool(const std::string&)>& is_visible) {
  for (const ast::QualifiedName& written : plan::ObjectsNamedIn(reader)) {
    const TemporaryView* view = context.FindTemporaryView(written);
    if (view == nullptr || !is_visible(view->query.name[0])) continue;
    const ast::QueryPtr query = sql::ParseQuery(view->query.query);
    StoreTemporaryViews(context, *query, view->query.default_schema,
                        [&](const std::string& name) { return view->sees.contains(name); });
    const lake::ObjectName name{.schema = schema, .name = lake::FoldNamePart(view->query.name[0])};
    const lake::ObjectPtr old = context.catalog().Find(name);
    if (old && (old->kind != lake::ObjectKind::kPlainView || !lake::IsPrivate(old->properties)))
      At(written.position, [&] {
        lake::ThrowExists(*old,
                          "A stored table cannot read a temporary view of the same name. Give that view another.");
      });
    const lake::Definition definition{.query = view->query.query,
                                      .default_schema = view->query.default_schema,
                                      .lake_name = context.lake().alias(),
                                      .settings = view->query.settings,
                                      .columns = view->query.columns};
    const lake::PlainView stored{.definition = view::BindNewPlainView(context.catalog(), definition, *query),
                                 .properties = {{lake::kPrivateProperty, "true"}}};
    if (old && old->definition == stored.definition) continue;
    write::StorePlainView(context.lake(), name, stored, true);
    context.catalog().Forget(name);
    context.output().Note(
        fmt::format("stored the temporary view {} as the private view {}", name.name, name.ToString()));
  }
}

/// Returns the schedule that a view's clause made. One that a user gave the same name is not the view's.
std::optional<schedule::Schedule> FindScheduleOfView(const lake::Lake& lake, const lake::ObjectName& view) {
  const std::string name = NameOfScheduleOf(view);
  if (!schedule::FilesOfSchedules(lake).Definition(name).Exists()) return std::nullopt;
  schedule::Schedule found = schedule::GetSchedule(lake, name);
  const auto label = found.labels.find(kScheduledViewLabel);
  if (label == found.labels.end() || label->second != view.ToString()) return std::nullopt;
  return found;
}

storage::Place ScheduleKeptIn(const storage::Place& view) { return view.Child("_mlv_schedule.json"); }

}  // namespace

void ShowMetrics(const Context& context, lake::Lake& lake, lake::RunResult run) {
  // A CREATE that fails leaves the lake as it was.
  if (run.origin.trigger != lake::RunTrigger::kCreate || run.status == lake::Status::kCompleted)
    NotifyWebhooks(lake, run);
  const lake::ViewResult& view = run.views.front();
  context.WarnOfAll(run.warnings);
  if (view.error) throw Error(*view.error);
  Schema columns = TextColumns({"metric_name", "metric_value"});
  for (Field& column : columns) column.nullable = false;
  const auto metric = [](const char* name, std::string_view value) { return Row{Value(name), Value(value)}; };
  context.Show(columns,
               {metric("MVName", lake.name() + "." + view.name.ToString()),
                metric("RefreshPolicy", lake::PolicyName(view.policy.value_or(lake::Policy::kFull))),
                metric("Message", view.message), metric("TotalRowsProcessed", std::to_string(view.rows_processed)),
                metric("TotalRowsDropped", std::to_string(view.rows_dropped)),
                metric("TotalViolations", std::to_string(view.TotalViolations())),
                metric("ViolationsPerConstraint", view.ViolationsJson())});
  context.WarnOfAll(view.warnings);
}

void CreateAndReport(Context& context, const refresh::NewView& view) {
  const bool replaces = context.catalog().Find(view.name) != nullptr;
  ShowMetrics(context, context.lake(), pipeline::CreateView(context.catalog(), view));
  if (replaces) ReportReplaced(context, view.name);
  if (view::MayLoseRowsByFreezing(view.bound.schema, view.bound.definition)) {
    context.output().Warn(
        fmt::format("a row of {} that changes so that it meets FROZEN WHERE leaves the view, since frozen rows take no "
                    "additions; declare a PRIMARY KEY to have it frozen as it then is",
                    view.name.ToString()));
  }
  const lake::ObjectPtr made = lake::ReadObject(context.lake(), view.name);
  if (!made || !made->snapshot) return;
  context.WarnOfAll(write::PowerBiWarnings(view.name, *made->snapshot));
}

void StoreTemporarySources(Context& context, const ast::QueryPtr& query) {
  if (query && !context.session().temporary_views.empty())
    StoreTemporaryViews(context, *query, context.session().schema, [](const std::string&) { return true; });
}

void SetScheduleOfView(const Context& context, const lake::ObjectName& view,
                       const std::optional<ast::ScheduleClause>& clause) {
  const std::string name = NameOfScheduleOf(view);
  const bool is_own = FindScheduleOfView(context.lake(), view).has_value();
  if (!clause) {
    if (is_own) schedule::DropSchedule(context.lake(), name);
    return;
  }
  StoreSchedule(context.lake(), ScheduleOf(context, view, *clause),
                is_own ? schedule::IfExists::kReplace : schedule::IfExists::kFail, NowMicros());
  context.output().Note(fmt::format("`mlv serve` refreshes {} by the schedule {}", view.ToString(), name));
}

void SetAsideScheduleOfView(const Context& context, const lake::Object& view) {
  const std::optional<schedule::Schedule> own = FindScheduleOfView(context.lake(), view.name);
  if (!own) return;
  if (const lake::ObjectPtr kept = write::FindDropped(context.lake(), view))
    ScheduleKeptIn(kept->place).Replace(schedule::EncodeSchedule(*own));
  schedule::DropSchedule(context.lake(), own->name);
}

void BringBackScheduleOfView(const Context& context, const lake::ObjectName& view) try {
  const storage::Place file = ScheduleKeptIn(lake::TableFolder(context.lake().root(), view));
  const std::optional<std::string> text = file.Read();
  if (!text) return;
  file.Delete();
  StoreSchedule(context.lake(), schedule::DecodeSchedule(*text), schedule::IfExists::kFail, NowMicros());
} catch (const Error& error) {
  context.output().Warn(fmt::format("the schedule of {} was not brought back: {}", view.ToString(), error.message()));
}

void RenameScheduleOfView(const Context& context, const lake::ObjectName& from, const lake::ObjectName& to) {
  std::optional<schedule::Schedule> moved = FindScheduleOfView(context.lake(), from);
  if (!moved) return;
  const std::string old_name = std::exchange(moved->name, NameOfScheduleOf(to));
  // Two views, such as a_b.c and a.b_c, can give their schedules one name.
  const bool keeps_name = moved->name == old_name;
  moved->id.clear();
  moved->selectors = {to.ToSql()};
  moved->labels[kScheduledViewLabel] = to.ToString();
  StoreSchedule(context.lake(), *moved, keeps_name ? schedule::IfExists::kReplace : schedule::IfExists::kFail,
                NowMicros());
  if (!keeps_name) schedule::DropSchedule(context.lake(), old_name);
}

}  // namespace mlv::statements
