#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/definition.h"
#include "lake/view_rules.h"
#include "plan/volatility.h"
#include "sql/statement.h"

namespace mlv::lake {

/// A materialized view's definition over the lake as a catalog shows it.
struct BoundView {
  Definition definition;
  EngineKind engine = EngineKind::kEmbedded;
  /// Repeatable, so that a refresh can compute any stored row again. After the view's columns, it has any that only
  /// the rules need.
  plan::PlanPtr plan;
  /// The columns to store.
  Schema schema;
  BoundRules rules;
  /// The tables and materialized views that it reads, directly or through plain views, by name.
  std::vector<ObjectPtr> sources;
  /// Those of them that only its foreign keys read.
  std::set<ObjectName> parents;
  /// For each of those, the positions of the columns that matter to the view.
  std::map<ObjectName, std::set<size_t>> columns_read;
  /// Covers the plain views that it reads.
  std::string definition_hash;
  /// Of the query and the checks together.
  plan::Volatility volatility = plan::Volatility::kImmutable;
  /// Those in which it may read the date: its own, and its plain views'.
  std::set<std::string> time_zones;
  /// Whether a sensitive view is upstream, which makes this one sensitive too; see lake/sensitivity.h.
  bool reads_sensitive = false;

  engine::Engine& EngineIn(Lake& lake) const { return lake.engine(engine, definition.settings); }
  /// The first of the plan's, one for each of `schema`.
  plan::Columns columns() const { return {plan->columns.begin(), plan->columns.begin() + std::ssize(schema)}; }
};

/// The parsed texts of a definition.
struct ViewSyntax {
  /// Null for a view of files that has no query.
  ast::QueryPtr query;
  std::vector<ast::Rule> rules;
  std::vector<std::string> partition_columns;
  EngineKind engine = EngineKind::kEmbedded;
};

/// Binds a new definition and fills in its sources. Errors have positions in the text that `syntax` came from.
/// A view of files needs the rows that were `taken` from them.
BoundView BindNewView(Catalog& catalog, const ObjectName& name, Definition definition, const ViewSyntax& syntax,
                      const plan::TablePtr& taken = nullptr);

/// Binds a stored materialized view. Errors are located in its definition. Without `taken`, a view of files reads the
/// rows that its last refresh took. One that only Spark can run is taken to have the columns that it has stored.
BoundView BindStoredView(Catalog& catalog, const Object& view, plan::TablePtr taken = nullptr);

/// The same for a view that only Spark can run, with the columns that Spark gives it now.
BoundView BindWithSpark(Catalog& catalog, const Object& view);

Schema ColumnsOfPlainView(plan::Catalog& catalog, const ObjectName& view);

/// Why a stored view of either kind is not valid in the lake as it is; empty if it is.
std::optional<Error> FindFault(Catalog& catalog, const Object& view);

/// Checks the query of a new plain view, and returns the definition with its sources filled in.
Definition BindNewPlainView(Catalog& catalog, Definition definition, const ast::Query& query);

}  // namespace mlv::lake
