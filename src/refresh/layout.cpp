#include "refresh/layout.h"

#include "lake/graph.h"

namespace mlv::refresh {

lake::Layout ChooseLayout(lake::Catalog& catalog, const lake::Object& view) {
  if (const auto declared = write::DeclaredLayout(view.properties)) return *declared;
  if (const auto usual = catalog.lake().settings().layout) return *usual;
  if (!catalog.lake().root().IsInOneLake()) return lake::Layout::kPlain;
  const bool is_read = view.snapshot && !lake::Graph(catalog, {}).Readers(view.name).empty();
  return is_read ? lake::Layout::kPlain : lake::Layout::kDirectLake;
}

write::FileLayout LayoutOfNewFiles(const RefreshPlan& plan) {
  const bool keeps_rows = plan.view->snapshot && !plan.new_definition &&
                          (plan.decision.policy() != lake::Policy::kFull || plan.bound().appends());
  return {.kind = plan.layout,
          .order = keeps_rows ? write::LayoutOf(*plan.view->snapshot).order : std::vector<std::string>()};
}

}  // namespace mlv::refresh
