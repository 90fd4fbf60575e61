#include "plan/binder/environment.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/error_code.h"

namespace mlv::plan {

BindContext ContextWithin(const InlineView& view, const Environment& outer) {
  constexpr int kMostNestedViews = 100;
  const std::string name = fmt::format("{}", fmt::join(view.name, "."));
  if (outer.view_depth >= kMostNestedViews) {
    throw Error(ErrorCode::kLimitExceeded, fmt::format("views are nested over {} deep at {}", kMostNestedViews, name));
  }
  const bool refuses_other_settings = outer.context->refuses_other_settings;
  if (refuses_other_settings && view.settings != outer.settings())
    ThrowUnsupported(
        fmt::format("on Spark, reading the view {} under another ANSI mode or time zone than its own", name));
  return {.catalog = view.catalog ? view.catalog.get() : outer.context->catalog,
          .settings = view.settings,
          .default_schema = view.default_schema,
          .refuses_other_settings = refuses_other_settings};
}

}  // namespace mlv::plan
