#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lake/catalog.h"
#include "lake/record.h"
#include "trace/backward.h"
#include "view/binding.h"

namespace mlv::trace {

/// One version of a table or view, in whichever lake.
struct Located {
  lake::Lake* lake = nullptr;
  /// It has the name that its own lake gives it.
  lake::ObjectPtr object;
  /// The name that the user knows it by.
  lake::ObjectName name;

  /// `object` is one that the catalog has given, and `label` says what the user calls that catalog's lake.
  static Located In(lake::Catalog& catalog, const lake::ObjectPtr& object, const std::string& label = {});
  Located AtVersion(delta::Version version) const;
  delta::Version version() const { return object->RequireSnapshot()->version(); }
  bool is_view() const { return object->definition && !object->shortcut; }
};

enum class Sources : uint8_t { kAsRead, kAsNow };

/// A materialized view's query over its sources. One with history has no version of them that made all its rows, so
/// each of its streams is the whole table as it is now, and nothing is frozen.
class ViewAsRead {
 public:
  explicit ViewAsRead(Located view, Sources sources = Sources::kAsRead);

  const Located& view() const { return view_; }
  const view::BoundView& bound() const { return bound_; }
  const view::Holdings& holdings() const { return holdings_; }
  const lake::Record& record() const { return record_; }
  /// The view's columns of the query's rows, before the rules drop any. Rows of history were computed at other times,
  /// so then the columns that read the clock are left out.
  plan::PlanPtr AllRows() const {
    const plan::PlanPtr rows = plan::MakeSelection(bound_.plan, bound_.columns());
    return bound_.definition.keeps_history() ? WithoutVolatileColumns(rows) : rows;
  }
  /// The view as a refresh binds it, which for a streaming table may be a query over its kept rows.
  view::BoundView BindWithHistory() const;

  /// Empty for the view's copy of files, and for its kept rows.
  std::optional<Located> FindSource(const plan::TablePtr& table) const;

 private:
  Located view_;
  std::unique_ptr<lake::Catalog> catalog_;
  lake::Record record_;
  view::Holdings holdings_;
  view::BoundView bound_;
};

/// As FindProvenance, for stored rows, whose columns are matched by name.
Provenance FindProvenanceByName(const plan::PlanPtr& query, const plan::PlanPtr& rows, Finder& finder);

}  // namespace mlv::trace
