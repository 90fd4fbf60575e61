#include "plan/binder/inlined_views.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "plan/volatility.h"

namespace mlv::plan {

PlanPtr InlinedViews::PlanOf(const InlineView& view, const std::function<PlanPtr()>& bind) {
  constexpr int kMostViewsBoundAgain = 12;
  const std::pair key(view.name, view.query);
  const int bound_before = views_bound_++;
  if (const auto known = shared_.find(key); known != shared_.end()) return MakeCopy(known->second);
  PlanPtr plan = bind();
  // Each use of a view draws its own random values.
  if (views_bound_ - bound_before <= kMostViewsBoundAgain || VolatilityOf(plan) == Volatility::kRandom) return plan;
  return MakeCopy(shared_[key] = plan);
}

PlanPtr KeepQueryColumns(const PlanPtr& query, const std::vector<std::string>& names) {
  if (names.empty() || FieldNames(SchemaOf(*query)) == names) return query;
  Columns rest = query->columns;
  Expressions kept;
  for (const std::string& name : names) {
    const auto column = std::ranges::find_if(rest, [&](const Column& one) { return EqualsIgnoreCase(one.name, name); });
    if (column == rest.end()) {
      throw Error({.code = ErrorCode::kUnresolvedColumn,
                   .message = "a plain view has the column " + Quote(name) + ", which its query no longer gives",
                   .hint = "Run the view's statement again with OR REPLACE."});
    }
    kept.push_back(MakeReference(*column));
    rest.erase(column);
  }
  return MakeProject(query, std::move(kept), names);
}

}  // namespace mlv::plan
