#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "lake/columns.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"
#include "pipeline/run.h"
#include "pipeline/single_view.h"
#include "plan/binder.h"
#include "refresh/new_view.h"
#include "runs/ledger.h"
#include "sql/parser.h"
#include "statements/declarations.h"
#include "statements/dependants.h"
#include "statements/execute.h"
#include "statements/runs.h"
#include "write/namespace.h"
#include "write/power_bi.h"

namespace mlv::statements {
namespace {

bool LooksAlike(const lake::Definition& left, const lake::Definition& right) {
  return sql::CanonicalSql(left.query) == sql::CanonicalSql(right.query) && left.constraints == right.constraints &&
         left.columns == right.columns && left.files == right.files;
}

// Whether IF NOT EXISTS leaves the statement nothing to do. With OR REPLACE beside it, the text that was run wins.
template <typename Create>
bool KeepsExistingView(Context& context, const Create& statement, lake::ObjectKind kind) {
  const lake::ObjectName name = context.NameOf(statement.name);
  return At(statement.name.position, [&] {
    lake::RefuseLedger(name);
    lake::RequireSchema(context.lake().root(), name.schema);
    const lake::ObjectPtr existing = context.catalog().Find(name);
    if (!existing) return false;
    if (!existing->shortcut) existing->RequireChangeable();
    if (existing->kind != kind) lake::ThrowExists(*existing, "Drop it first, or choose another name.");
    if (statement.or_replace) return false;
    if (!statement.if_not_exists)
      lake::ThrowExists(*existing, "Add OR REPLACE to change it, or IF NOT EXISTS to leave it.");
    if (existing->definition && !LooksAlike(*existing->definition, DefinitionOf(context, statement))) {
      context.output().Warn(name.ToString() +
                            " already exists with another definition, which it keeps; OR REPLACE changes it");
    } else {
      context.output().Note(name.ToString() + " already exists");
    }
    return true;
  });
}

// Fabric's result of CREATE and REFRESH.
void ShowMetrics(const Context& context, lake::Lake& lake, lake::RunResult run) {
  // A CREATE that fails leaves the lake as it was.
  if (run.origin.trigger != lake::RunTrigger::kCreate || run.status == lake::Status::kCompleted) TellOfRun(lake, run);
  const lake::ViewResult& view = run.views.front();
  for (const std::string& warning : run.warnings) context.output().Warn(warning);
  if (view.error) throw Error(*view.error);
  Schema columns = TextColumns({"metric_name", "metric_value"});
  for (Field& column : columns) column.nullable = false;
  const auto metric = [](const char* name, std::string_view value) {
    return Row{Value(name), Value(std::string(value))};
  };
  context.Show(columns,
               {metric("MVName", lake.name() + "." + view.name.ToString()),
                metric("RefreshPolicy", lake::PolicyName(view.policy.value_or(lake::Policy::kFull))),
                metric("Message", view.message), metric("TotalRowsProcessed", std::to_string(view.rows_processed)),
                metric("TotalRowsDropped", std::to_string(view.rows_dropped)),
                metric("TotalViolations", std::to_string(view.TotalViolations())),
                metric("ViolationsPerConstraint", view.ViolationsJson())});
  for (const std::string& warning : view.warnings) context.output().Warn(warning);
}

void CreateTemporaryView(Context& context, const ast::CreateView& statement) {
  if (statement.name.parts.size() != 1) {
    throw Error({.code = ErrorCode::kInvalidName,
                 .message = "a temporary view is in no schema, so its name has one part",
                 .position = statement.name.position});
  }
  const std::string name = ToLower(statement.name.parts.front());
  if (context.FindTemporaryView(statement.name) != nullptr && !statement.or_replace) {
    if (statement.if_not_exists) return;
    throw Error({.code = ErrorCode::kTableExists,
                 .message = fmt::format("the temporary view {} already exists", Quote(name)),
                 .position = statement.name.position,
                 .hint = "Add OR REPLACE to change it."});
  }
  const std::vector<std::string> columns = NamesOf(statement.columns);
  const Schema query_columns = plan::SchemaOf(*plan::BindQuery(*statement.query, context.Binding()));
  lake::NameColumns(query_columns, columns);
  if (context.temporary_views_read().contains(name)) {
    throw Error({.code = ErrorCode::kCycle,
                 .message = fmt::format("the temporary view {} would read itself", Quote(name)),
                 .position = statement.name.position,
                 .hint = "Give the new view another name."});
  }
  TemporaryView view{.query = {.name = {name},
                               .query = context.TextAt(statement.query->position),
                               .query_columns = FieldNames(query_columns),
                               .columns = columns,
                               .default_schema = context.session().schema,
                               .settings = context.session().settings}};
  for (const auto& [other, unused] : context.session().temporary_views) {
    if (other != name) view.sees.insert(other);
  }
  context.session().temporary_views[name] = std::move(view);
  context.output().Note("created temporary view " + name);
}

}  // namespace

void Execute(Context& context, const ast::CreateLakeView& statement) {
  if (KeepsExistingView(context, statement, lake::ObjectKind::kMaterializedView)) return;
  refresh::NewView view = DeclareLakeView(context, statement);
  BindLakeView(context, statement, view);
  const bool replaces = context.catalog().Find(view.name) != nullptr;
  At(statement.name.position,
     [&] { ShowMetrics(context, context.lake(), pipeline::CreateView(context.catalog(), view)); });
  if (replaces) ReportReplaced(context, view.name);
  const lake::ObjectPtr made = lake::ReadObject(context.lake(), view.name);
  if (!made || !made->snapshot) return;
  for (const std::string& warning : write::PowerBiWarnings(view.name, *made->snapshot)) context.output().Warn(warning);
}

void Execute(Context& context, const ast::RefreshLakeView& statement) {
  const lake::ObjectName name = context.NameInAnyLake(statement.name);
  const refresh::Mode mode = statement.full ? refresh::Mode::kFull : refresh::Mode::kAutomatic;
  At(statement.name.position, [&] {
    context.catalog().lakes().RequireWritable(name);
    lake::Lake& lake = context.catalog().lakes().Open(name.lake);
    ShowMetrics(context, lake, pipeline::RunOne(lake, name.WithoutLake(), mode));
  });
}

void Execute(Context& context, const ast::ForgetFiles& statement) {
  const lake::ObjectName name = context.NameOf(statement.name);
  At(statement.name.position,
     [&] { ShowMetrics(context, context.lake(), pipeline::ForgetFiles(context.catalog(), name, statement)); });
}

void Execute(Context& context, const ast::CreateView& statement) {
  if (statement.temporary) {
    CreateTemporaryView(context, statement);
    return;
  }
  if (KeepsExistingView(context, statement, lake::ObjectKind::kPlainView)) return;
  const lake::PlainView view = BindPlainView(context, statement);
  const lake::ObjectName name = context.NameOf(statement.name);
  const bool replaces = context.catalog().Find(name) != nullptr;
  At(statement.name.position, [&] { write::StorePlainView(context.lake(), name, view, statement.or_replace); });
  context.output().Note(fmt::format("{} view {}", replaces ? "replaced" : "created", name.ToString()));
  if (replaces) ReportReplaced(context, name);
}

}  // namespace mlv::statements
