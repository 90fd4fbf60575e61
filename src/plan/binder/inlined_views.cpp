#include "plan/binder/inlined_views.h"

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/volatility.h"

namespace mlv::plan {

PlanPtr InlinedViews::PlanOf(const InlineView& view, const std::function<PlanPtr()>& bind) {
  constexpr int kMostViewsBoundAgain = 12;
  const std::pair key(view.name, view.query);
  const int bound_before = views_bound_++;
  if (const auto known = shared_.find(key); known != shared_.end()) return MakeCopy(known->second);
  PlanPtr plan = bind();
  // A view with random values is never shared, since each use must draw its own.
  if (views_bound_ - bound_before <= kMostViewsBoundAgain || VolatilityOf(plan) == Volatility::kRandom) return plan;
  return MakeCopy(shared_[key] = plan);
}

void InlinedViews::CountCall() {
  constexpr int kMostCalls = 5'000;
  if (++calls_bound_ > kMostCalls)
    throw Error(ErrorCode::kLimitExceeded, "the query makes over " + WithThousands(kMostCalls) +
                                               " calls of functions in SQL, counting those within them");
}

PlanPtr KeepQueryColumns(const PlanPtr& query, const std::vector<std::string>& names) {
  if (names.empty() || FieldNames(SchemaOf(*query)) == names) return query;
  Columns rest = query->columns;
  Columns kept;
  for (const std::string& name : names) {
    auto column = std::ranges::find_if(rest, [&](const Column& one) { return EqualsIgnoreCase(one.name, name); });
    // The release that stored the view may have spelled the default name of a call's column differently.
    if (column == rest.end() && name.ends_with(')'))
      column = std::ranges::find_if(
          rest, [&](const Column& one) { return one.name.ends_with(')') && std::ranges::count(names, one.name) == 0; });
    if (column == rest.end()) continue;
    kept.push_back(*column);
    kept.back().name = EqualsIgnoreCase(column->name, name) ? column->name : name;
    rest.erase(column);
  }
  if (!kept.empty()) return MakeSelection(query, kept);
  throw Error({.code = ErrorCode::kUnresolvedColumn,
               .message = "the query of a plain view no longer gives any of its columns, such as " + Quote(names[0]),
               .hint = "Run the view's statement again with OR REPLACE."});
}

}  // namespace mlv::plan
