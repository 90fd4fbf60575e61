#include "project/testing/sandbox.h"

#include <fmt/format.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/uuid.h"
#include "engine/engine.h"
#include "engine/spark/tables.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/repeatable.h"
#include "plan/transform.h"
#include "refresh/refresh.h"
#include "sql/parser.h"
#include "statements/declarations.h"

namespace mlv::project::testing {

// Replaces each scan of given rows with VALUES, which saves writing them to files.
plan::PlanPtr Sandbox::WithGivenRows(const plan::PlanPtr& plan) const {
  const auto replace = [this](const plan::PlanPtr& /*original*/, const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    if (scan == nullptr) return node;
    if (const auto* text = engine::TableStorage(*scan->table).In<engine::spark::TextTable>()) {
      engine::spark::QueryText query = text->query();
      for (auto& [name, rows] : query.sources) rows = WithGivenRows(rows);
      const auto table = std::make_shared<engine::spark::TextTable>(query, text->schema(), text->volatility());
      return plan::MakePlan(plan::Scan{table}, node->columns);
    }
    const auto given = given_rows_.find(scan->table);
    if (given == given_rows_.end()) return node;
    return plan::MakePlan(plan::MakeValues(scan->table->schema(), given->second)->node, node->columns);
  };
  return plan::PlanTransform(replace).Apply(plan);
}

void Sandbox::PutInGivenRows(view::BoundView& view) const {
  view.plan = WithGivenRows(view.plan);
  for (view::ViewRule& rule : view.rules.on_view) {
    auto* key = std::get_if<view::ForeignKey>(&rule.test);
    if (key != nullptr && key->parent) key->parent = WithGivenRows(key->parent);
  }
  // Given rows have no version to record.
  view.sources.clear();
}

void Sandbox::Give(const lake::ObjectName& name, Rows rows) {
  const auto table =
      std::make_shared<plan::SchemaOnlyTable>(lake::Object{.name = name}.Qualifier(lake()), rows.columns);
  given_rows_[table] = std::move(rows.rows);
  Advance(std::make_shared<const lake::Object>(lake::Object{.name = name, .rows = table}));
}

void Sandbox::AddPlainView(const Declaration& view) {
  const lake::PlainView bound = view.InContext(*this, [&](statements::Context& context) {
    return BindPlainView(context, std::get<ast::CreateView>(view.statement.node));
  });
  Advance(std::make_shared<const lake::Object>(
      lake::Object{.name = view.name, .kind = lake::ObjectKind::kPlainView, .definition = bound.definition}));
}

refresh::NewView Sandbox::BindLakeView(const Declaration& view) {
  return view.InContext(*this, [&](statements::Context& context) {
    const auto& statement = std::get<ast::CreateLakeView>(view.statement.node);
    refresh::NewView bound = view.DeclareView(context);
    refresh::OpenStoredInputs(*this, bound, nullptr);
    view::StoredInputs& stored_inputs = bound.fetched.stored_inputs;
    stored_inputs.ignores_history = true;
    stored_inputs.record.reset();
    for (const lake::FolderRead& read : stored_inputs.folders) {
      if (!Find(view.name)) ThrowUnsupported("a unit test of a view that reads files through a plain view");
      stored_inputs.ingested[read.slot] = Get(view.name)->rows;
    }
    statements::BindLakeView(context, statement, bound);
    return bound;
  });
}

void Sandbox::Build(refresh::NewView view, lake::ViewResult& result) {
  PutInGivenRows(view.bound);
  // Use the embedded engine where possible: both engines give the same rows, and Spark takes seconds.
  if (!view.bound.definition.is_spark_only) view.bound.engine = lake::EngineKind::kEmbedded;
  // The rows of a test are no secret, and a sensitive view would keep no rejects to compare.
  view.properties.erase(lake::kSensitiveProperty);
  const std::string id = NewUuid();
  const refresh::RefreshPlan plan = refresh::PlanNewView(*this, view, lake().root().Child(id), clock_micros_);
  write::DirectCommitter committer(id);
  result = refresh::CarryOut(*this, plan, committer);
  if (result.error) throw Error(*result.error);
}

Rows Sandbox::Collect(const plan::PlanPtr& plan) {
  return {.columns = plan::SchemaOf(*plan),
          .rows = lake().engine().Collect(
              {.plan = WithGivenRows(plan::MakeRepeatable(plan)), .clock_micros = clock_micros_})};
}

plan::PlanPtr Sandbox::PlanAllRows(const lake::ObjectName& name) {
  return plan::BindQuery(*sql::ParseQuery("SELECT * FROM " + name.ToSql()), {.catalog = this});
}

std::variant<plan::TablePtr, plan::InlineView> Sandbox::Resolve(const plan::TableRequest& request) {
  if (request.version || request.timestamp_micros) ThrowUnsupported("time travel in a view or a unit test");
  const lake::ObjectName name = NameOf(request);
  const lake::ObjectPtr object = Find(name);
  if (!object) {
    throw Error({.code = ErrorCode::kTableNotFound,
                 .message = fmt::format("no GIVEN before this has rows for {}", name.Quoted()),
                 .hint = "A unit test has no lake, so its queries can read only what it is given."});
  }
  if (object->rows) return object->rows;
  return lake::Catalog::Resolve(request);
}

}  // namespace mlv::project::testing
