#pragma once

#include <cstdint>
#include <variant>

#include "lake/catalog.h"
#include "project/project.h"
#include "project/testing/rows.h"
#include "refresh/new_view.h"

namespace mlv::project::testing {

/// The catalog of one unit test, which holds only the given rows and the views built over them. It computes in a
/// scratch lake, with a fixed clock.
class Sandbox final : public lake::Catalog {
 public:
  Sandbox(lake::Lake& scratch, int64_t clock_micros) : lake::Catalog(scratch), clock_micros_(clock_micros) {}

  /// Makes `name` a table of these rows. If `name` is a view of files that is not yet bound, they stand for its files'
  /// rows.
  void Give(const lake::ObjectName& name, Rows rows);

  /// These two bind a view, whose sources must be in the sandbox. Their errors have the file and line of the
  /// declaration.
  void AddPlainView(const Declaration& view);
  refresh::NewView BindLakeView(const Declaration& view);

  /// Builds a view as its first refresh would, and throws if that fails. `result` gets the counts in either case.
  void Build(refresh::NewView view, lake::ViewResult& result);

  /// Computes the rows of a plan that was bound in this catalog.
  Rows Collect(const plan::PlanPtr& plan);
  plan::PlanPtr PlanAllRows(const lake::ObjectName& name);

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override;
  lake::ObjectPtr FindReadable(const lake::ObjectName& name) override { return Find(name); }

 protected:
  lake::ObjectPtr Read(const lake::ObjectName& /*name*/) override { return nullptr; }

 private:
  plan::PlanPtr WithGivenRows(const plan::PlanPtr& plan) const;
  void PutInGivenRows(view::BoundView& view) const;

  int64_t clock_micros_;
  std::map<plan::TablePtr, std::vector<Row>> given_rows_;
};

}  // namespace mlv::project::testing
