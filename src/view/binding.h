#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "engine/fwd.h"
#include "lake/definition.h"
#include "lake/engines.h"
#include "lake/fwd.h"
#include "plan/volatility.h"
#include "sql/statement.h"
#include "view/history/bound_flows.h"
#include "view/stored_inputs.h"
#include "view/view_rules.h"

namespace mlv::view {

/// A materialized view's definition, bound to the tables of a catalog.
struct BoundView {
  lake::Definition definition;
  lake::EngineKind engine = lake::EngineKind::kEmbedded;
  /// The view's query, made repeatable so that a refresh can compute any stored row again. After the view's columns, it
  /// has any that only the rules need.
  plan::PlanPtr plan;
  /// The columns to store.
  Schema schema;
  BoundRules rules;
  /// The tables and materialized views that the view reads, directly or through plain views, sorted by name.
  std::vector<lake::ObjectPtr> sources;
  /// The sources that only the view's foreign keys read.
  std::set<lake::ObjectName> parents;
  /// For each source whose changes the view follows, the positions of the columns that it uses. Sources that only its
  /// flows read are not listed.
  std::map<lake::ObjectName, std::set<size_t>> columns_read;
  /// A hash of the meaning of the definition, and of the plain views that it reads.
  std::string definition_hash;
  /// The volatility of the query and the checks together.
  plan::Volatility volatility = plan::Volatility::kImmutable;
  /// The time zones in which the view may read the date: its own, and those of the plain views that it reads.
  std::set<std::string> time_zones;
  /// Whether a sensitive view is upstream, which makes this one sensitive too; see view/sensitivity.h.
  bool reads_sensitive = false;
  /// Set for a streaming table with flows. Its plan can run only once a refresh has supplied their new rows.
  std::optional<BoundFlows> flows;

  /// Whether the plan gives only rows to append to the stored ones, and not all the view's rows.
  bool appends() const { return flows && flows->kept.empty(); }
  /// Whether this is a streaming table that has neither declared columns nor a flow to give it any.
  bool awaits_flow() const { return schema[0].name == kNoFlowColumn; }
  engine::Engine& EngineIn(lake::Lake& lake) const;
  /// Returns the plan's columns that are stored, one for each field of `schema`.
  plan::Columns columns() const { return {plan->columns.begin(), plan->columns.begin() + std::ssize(schema)}; }
};

/// The parsed texts of a definition.
struct ViewSyntax {
  /// The parsed query and rules. If these are left out, the definition's own texts are parsed.
  ast::QueryPtr query;
  std::vector<ast::Rule> rules;
  std::vector<std::string> partition_columns;
  lake::EngineKind engine = lake::EngineKind::kEmbedded;
  /// See FlowsToBind::offsets.
  std::map<std::string, size_t> flow_offsets;
};

/// Binds a new definition and fills in its sources. Errors have positions in the text that `syntax` came from. The
/// stored inputs must have a copy of all the files that it reads.
BoundView BindNewView(lake::Catalog& catalog, const lake::ObjectName& name, lake::Definition definition,
                      const ViewSyntax& syntax, const StoredInputs& stored_inputs);

/// Binds a stored materialized view. Errors are located in its definition. By default it reads the stored inputs that
/// its last refresh left. A view that only Spark can run is taken to have the columns that it has stored.
BoundView BindStoredView(lake::Catalog& catalog, const lake::Object& view);
BoundView BindStoredView(lake::Catalog& catalog, const lake::Object& view, const StoredInputs& stored_inputs);

/// Binds a view that only Spark can run, with the columns that Spark gives it now.
BoundView BindWithSpark(lake::Catalog& catalog, const lake::Object& view);

Schema ColumnsOfPlainView(plan::Catalog& catalog, const lake::ObjectName& view);

/// Returns why a stored view, plain or materialized, is not valid in the lake as it is now, or nothing if it is valid.
std::optional<Error> FindFault(lake::Catalog& catalog, const lake::Object& view);

/// Checks the query of a new plain view, and returns the definition with its sources filled in.
lake::Definition BindNewPlainView(lake::Catalog& catalog, lake::Definition definition, const ast::Query& query);

}  // namespace mlv::view
