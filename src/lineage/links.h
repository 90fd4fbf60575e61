#pragma once

#include <compare>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "lineage/stored_query.h"
#include "plan/column_lineage.h"

// One step of column lineage: from what a view reads to the view.
namespace mlv::lineage {

struct ColumnName {
  lake::ObjectName table;
  /// The column's name in the table's own letter case. Without one, this names the table's rows as a whole.
  std::optional<std::string> column;

  /// Returns "schema.table.column", or "schema.table.*" for the rows.
  std::string ToString() const;

  auto operator<=>(const ColumnName&) const = default;
};

/// Says that `source` affects `target`, and in which ways.
struct Link {
  ColumnName source;
  ColumnName target;
  std::set<plan::Influence> influences;

  bool IsDirect() const { return plan::IsDirect(*influences.begin()); }
  /// Lists the influences, as in "identity, condition".
  std::string Describe() const;
};

/// Returns the links into a view's columns and rows, ordered by target and then by source. Throws if the view's query
/// cannot be bound.
std::vector<Link> LinksInto(lake::Catalog& catalog, const lake::Object& view, PlainViews plain_views);

}  // namespace mlv::lineage
