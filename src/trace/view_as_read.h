#pragma once

#include <memory>
#include <optional>
#include <string>

#include "lake/fwd.h"
#include "lake/record.h"
#include "trace/backward.h"
#include "view/binding.h"

namespace mlv::trace {

/// One version of a table or view, with the lake that it belongs to.
struct Located {
  lake::Lake* lake = nullptr;
  /// The object, under the name that its own lake gives it.
  lake::ObjectPtr object;
  /// The name that the user knows it by.
  lake::ObjectName name;

  /// Locates an object that `catalog` returned. `label` is the user's name for that catalog's lake.
  static Located In(lake::Catalog& catalog, const lake::ObjectPtr& object, const std::string& label = {});
  Located AtVersion(delta::Version version) const;
  delta::Version version() const { return object->RequireSnapshot()->version(); }
  bool is_view() const { return object->definition && !object->shortcut; }
};

/// Whether a view's sources are read at the versions of its last refresh, or at their latest.
enum class Sources : uint8_t { kAsRead, kAsNow };

/// A materialized view's query, bound to its sources. No single version of the sources produced all rows of a view with
/// history, so there each stream is bound as its whole present table, and nothing is frozen.
class ViewAsRead {
 public:
  explicit ViewAsRead(Located view, Sources sources = Sources::kAsRead);

  const Located& view() const { return view_; }
  const view::BoundView& bound() const { return bound_; }
  const view::StoredInputs& stored_inputs() const { return stored_inputs_; }
  const lake::Record& record() const { return record_; }
  /// Returns the query's rows with the view's columns, before the rules drop any. For a view with history, columns that
  /// read the clock are left out, since its rows were computed at other times.
  plan::PlanPtr AllRows() const {
    const plan::PlanPtr rows = plan::MakeSelection(bound_.plan, bound_.columns());
    return bound_.definition.keeps_history() ? WithoutVolatileColumns(rows) : rows;
  }
  /// Binds the view as a refresh does, which for a streaming table may give a query over its kept rows.
  view::BoundView BindWithHistory() const;

  /// Returns the source that a scan of `table` reads, or nothing if `table` is the view's ingested or kept rows.
  std::optional<Located> FindSource(const plan::TablePtr& table) const;

 private:
  Located view_;
  std::unique_ptr<lake::Catalog> catalog_;
  lake::Record record_;
  view::StoredInputs stored_inputs_;
  view::BoundView bound_;
};

/// Like FindProvenance, but matches the columns of `rows` to the query's by name.
Provenance FindProvenanceByName(const plan::PlanPtr& query, const plan::PlanPtr& rows, Finder& finder);

}  // namespace mlv::trace
