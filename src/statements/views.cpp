#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/columns.h"
#include "lake/flows.h"
#include "lake/lake.h"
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
#include "statements/details.h"
#include "statements/execute.h"
#include "statements/materialized_tables.h"
#include "statements/new_views.h"
#include "write/namespace.h"

namespace mlv::statements {
namespace {

bool LooksAlike(const lake::Definition& left, const lake::Definition& right) {
  return sql::CanonicalSql(left.query) == sql::CanonicalSql(right.query) && left.constraints == right.constraints &&
         left.columns == right.columns && left.files == right.files &&
         left.declared_columns == right.declared_columns && left.freeze == right.freeze &&
         left.is_streaming == right.is_streaming && std::ranges::all_of(right.flows, [&](const lake::Flow& flow) {
           return std::ranges::count(left.flows, flow) > 0;
         });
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

/// Whether the view has the declared properties. It ignores further Delta properties, which others may have set since,
/// as dbt does on each view's sources.
bool HasProperties(const lake::Object& old, const delta::Properties& declared) {
  delta::Properties stored = UserProperties(old);
  std::erase_if(stored, [&](const auto& property) {
    return !declared.contains(property.first) &&
           (property.first.starts_with("delta.") || property.first == lake::kAutomaticVectorsProperty);
  });
  return stored == declared;
}

bool IsUnchanged(const lake::Object& old, const refresh::NewView& view) {
  const lake::Definition& declared = view.bound.definition;
  if (!old.definition || !old.snapshot || declared.keeps_history() || declared.files || !declared.folders.empty())
    return false;
  lake::Definition stored = *old.definition;
  if (sql::CanonicalSql(stored.query) == sql::CanonicalSql(declared.query)) stored.query = declared.query;
  // dbt adds column comments by later statements, so their absence is no change.
  if (declared.column_comments.empty()) stored.column_comments.clear();
  const delta::Metadata& metadata = old.snapshot->metadata();
  return stored == declared && HaveSameColumns(metadata.schema, view.bound.schema) && old.comment == view.comment &&
         metadata.partition_columns == view.partition_columns && HasProperties(old, view.properties);
}

/// Returns the flows that other statements created, which stay when the table's own statement is run again.
std::vector<lake::Flow> NamedFlowsOf(const lake::ObjectPtr& table) {
  std::vector<lake::Flow> flows =
      table && table->definition ? lake::FlowsOf(*table->definition) : std::vector<lake::Flow>();
  std::erase_if(flows, [](const lake::Flow& flow) { return flow.name.empty(); });
  return flows;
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
                               .query = DefinitionOf(context, statement).query,
                               .query_columns = FieldNames(query_columns),
                               .columns = columns,
                               .default_schema = context.session().schema,
                               .settings = context.session().settings}};
  if (!statement.expectations.empty()) lake::ColumnsOf(view.query, context);
  for (const auto& [other, unused] : context.session().temporary_views) {
    if (other != name) view.sees.insert(other);
  }
  context.session().temporary_views[name] = std::move(view);
  context.output().Note(fmt::format("created temporary {} {}", statement.query->function ? "function" : "view", name));
}

}  // namespace

void Execute(Context& context, const ast::CreateLakeView& statement) {
  if (KeepsExistingView(context, statement, lake::ObjectKind::kMaterializedView)) return;
  const lake::ObjectPtr old = context.catalog().Find(context.NameOf(statement.name));
  refresh::NewView view =
      DeclareLakeView(context, statement, statement.is_streaming ? NamedFlowsOf(old) : std::vector<lake::Flow>());
  if (statement.uses_pipeline_syntax)
    StoreTemporarySources(context, statement.flow ? statement.flow->query : statement.query);
  At(PositionOfFiles(statement), [&] {
    refresh::OpenStoredInputs(context.catalog(), view, old);
    refresh::IngestFirstFiles(context.lake(), view);
  });
  BindLakeView(context, statement, view);
  const bool may_refresh = context.session().refreshes_unchanged_views || AsksToMaterialize(view.properties);
  if (may_refresh && old && IsUnchanged(*old, view)) {
    Execute(context, ast::RefreshLakeView{.name = statement.name});
    SetScheduleOfView(context, view.name, statement.schedule);
    return;
  }
  At(statement.name.position, [&] {
    CreateAndReport(context, view);
    if (old || statement.schedule) SetScheduleOfView(context, view.name, statement.schedule);
  });
}

void Execute(Context& context, const ast::RefreshLakeView& statement) {
  if (statement.reopened) {
    RefreshFrozenRows(context, statement);
    return;
  }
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
  context.output().Note(fmt::format("{} {} {}", replaces ? "replaced" : "created",
                                    name.is_of_function() ? "function" : "view", name.ToString()));
  if (replaces) ReportReplaced(context, name);
}

}  // namespace mlv::statements
