#pragma once

#include <cstdint>
#include <variant>

#include "lake/catalog.h"
#include "project/project.h"
#include "project/testing/rows.h"
#include "refresh/new_view.h"

namespace mlv::project::testing {

/// A catalog that has only what is put into it: given rows, and the views over them. It computes in a scratch lake, at
/// one reading of the clock.
class Sandbox final : public lake::Catalog {
 public:
  Sandbox(lake::Lake& scratch, int64_t clock_micros) : lake::Catalog(scratch), clock_micros_(clock_micros) {}

  /// Makes a name stand for rows. For that of a view of files that is yet to be bound, they are what its files hold.
  void Give(const lake::ObjectName& name, Rows rows);

  /// These need all that the view reads to be there, and locate their errors in its file.
  void AddPlainView(const Declaration& view);
  refresh::NewView BindLakeView(const Declaration& view);

  /// Builds a view as its first refresh does, and throws what that would. The counts are in `result` either way.
  void Build(refresh::NewView view, lake::ViewResult& result);

  /// The plan was bound in this catalog.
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
