#include "lineage/stored_query.h"

#include <memory>

#include "lake/attached_lakes.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "lake/files/queried_rows.h"
#include "lake/flows.h"
#include "plan/binder/inlined_views.h"
#include "plan/conform.h"
#include "plan/view_query.h"
#include "sql/parser.h"
#include "view/contract.h"
#include "view/history/flow_binder.h"
#include "view/spark_only.h"

namespace mlv::lineage {
namespace {

class NamingCatalog final : public plan::Catalog {
 public:
  NamingCatalog(lake::Catalog& catalog, PlainViews plain_views) : catalog_(&catalog), plain_views_(plain_views) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override {
    auto resolved = catalog_->Resolve(request);
    const auto* view = std::get_if<plan::InlineView>(&resolved);
    if (view != nullptr && (plain_views_ == PlainViews::kInlined || sql::IsFunctionText(view->query))) return resolved;
    const lake::ObjectName name = catalog_->NameOf(request);
    if (view != nullptr) return StandIn(name, view->name, lake::ColumnsOf(*view, *catalog_));
    const plan::Table& table = *std::get<plan::TablePtr>(resolved);
    return StandIn(name, table.name(), table.schema());
  }

  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override {
    if (stored_inputs.stored) {
      const lake::FolderRead& read = stored_inputs.RequireFolder(request, std::nullopt);
      return view::ShowFolder(read, stored_inputs.RequireIngested(read.slot));
    }
    const lake::ObjectName folder{.name = lake::NormalizeLocation(catalog_->lake(), request.files.path)};
    return plan::MakeScan(StandIn(folder, {"files"}, plan::SchemaOf(*catalog_->ResolveFiles(request))));
  }

  /// Loads what a materialized view stores beside its rows, and replaces its ingested rows with stand-ins.
  void Hold(const lake::Object& view) {
    stored_inputs = view::StoredInputsOf(catalog_->Of(view.name.lake),
                                         *catalog_->Of(view.name.lake).GetReadable(view.name.WithoutLake()));
    stored_inputs.ignores_history = true;
    stored_inputs.keeps_rows = false;
    const auto& files = view.RequireDefinition().files;
    for (const lake::FolderRead& read : stored_inputs.folders) {
      const plan::TablePtr rows = stored_inputs.RequireIngested(read.slot);
      stored_inputs.ingested[read.slot] =
          StandIn({.name = files ? files->location : read.location}, rows->name(), rows->schema());
    }
  }

  plan::TablePtr StandIn(const lake::ObjectName& object, std::vector<std::string> name, Schema schema) {
    plan::TablePtr table = std::make_shared<plan::SchemaOnlyTable>(std::move(name), std::move(schema));
    names_[table] = object;
    return table;
  }

  const SourceNames& names() const { return names_; }

  view::StoredInputs stored_inputs;

 private:
  SourceNames names_;
  lake::Catalog* catalog_;
  PlainViews plain_views_;
};

plan::ViewQuery BindInternalQuery(const lake::Definition& view, const plan::BindContext& context,
                                  const view::StoredInputs& stored_inputs) {
  const std::string text = view.query.empty() ? std::string("SELECT *, ") + lake::kFilePathColumn : view.query;
  plan::ViewQuery query =
      plan::BindViewQuery(*sql::ParseQuery(text), context, view.files ? stored_inputs.RequireIngested("") : nullptr);
  query.plan = view::EnforceContract(query.plan, view, context);
  return query;
}

/// Binds a streaming table's flows. Flows that ran once and are done count too, unless they no longer bind. A column
/// that no flow gives any more has no source.
plan::ViewQuery BindFlowsThatRun(lake::Catalog& catalog, const lake::Object& table, NamingCatalog& sources) {
  lake::Definition definition = table.RequireDefinition();
  const auto bind = [&] {
    return view::BindFlows(catalog, sources, {table.name, definition, sources.stored_inputs}).plan;
  };
  plan::PlanPtr rows;
  try {
    rows = bind();
  } catch (const Error&) {
    if (std::erase_if(definition.flows,
                      [&](const lake::Flow& flow) { return lake::IsDone(flow, sources.stored_inputs.record); }) == 0)
      throw;
    rows = bind();
  }
  return {.plan = plan::ConformRows(rows, table.RequireSnapshot()->schema(), definition.settings)};
}

plan::Expressions ChecksThatDrop(const lake::Definition& definition, const plan::ViewQuery& query,
                                 const plan::BindContext& context) {
  plan::Expressions conditions;
  for (const lake::Constraint& constraint : definition.constraints) {
    if (constraint.action != MismatchAction::kDrop) continue;
    const ast::Rule rule = sql::ParseRule(constraint.rule);
    if (const auto* check = std::get_if<ast::CheckRule>(&rule.node))
      conditions.push_back(plan::BindCheck(*check->condition, query.plan->columns, query.inputs, context).condition);
  }
  return conditions;
}

/// Makes a stand-in plan for a view that only Spark can read. Its rows depend on all sources, and nothing is known of
/// its columns.
plan::PlanPtr PlanOfSources(const lake::Object& view, const plan::BindContext& context) {
  plan::PlanPtr rows = plan::MakeValues({}, {Row()});
  for (const auto& [name, source] : view::BindSourcesOfText(view.RequireDefinition(), context).sources)
    rows = plan::MakeJoin(plan::JoinKind::kInner, rows, source, plan::MakeBoolean(true));
  const Schema& columns = view.RequireSnapshot()->schema();
  plan::Expressions unknown;
  for (const Field& column : columns) unknown.push_back(plan::MakeNull(column.type));
  return plan::MakeProject(rows, std::move(unknown), FieldNames(columns));
}

}  // namespace

StoredQuery BindStoredQuery(lake::Catalog& catalog, const lake::Object& view, PlainViews plain_views) {
  const lake::Definition& definition = view.RequireDefinition();
  catalog.RequireAttachments(definition);
  NamingCatalog sources(catalog, plain_views);
  const plan::BindContext context{.catalog = &sources,
                                  .settings = definition.settings,
                                  .default_schema = lake::ScopeOf(definition, view.name.lake)};
  if (definition.is_spark_only) return {.plan = PlanOfSources(view, context), .sources = sources.names()};
  if (view.kind == lake::ObjectKind::kMaterializedView) sources.Hold(view);
  const plan::ViewQuery query = definition.takes_flows()
                                    ? BindFlowsThatRun(catalog, view, sources)
                                    : BindInternalQuery(definition, context, sources.stored_inputs);
  const plan::PlanPtr rows = plan::KeepQueryColumns(query.plan, definition.query_columns);
  const Schema columns = lake::NameColumns(plan::SchemaOf(*rows), definition.columns);
  return {.plan = plan::MakeProject(rows, plan::MakeReferences(rows->columns), FieldNames(columns)),
          .filters = ChecksThatDrop(definition, query, context),
          .sources = sources.names()};
}

Schema ColumnsOfObject(lake::Catalog& catalog, const lake::Object& object) {
  if (object.kind != lake::ObjectKind::kPlainView) return object.RequireSnapshot()->schema();
  return plan::SchemaOf(*BindStoredQuery(catalog, object, PlainViews::kInlined).plan);
}

}  // namespace mlv::lineage
