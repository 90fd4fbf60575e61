#pragma once

#include <string>

#include "plan/catalog.h"
#include "plan/settings.h"

namespace mlv::plan {

/// The catalog, settings and default schema under which a query is bound. Without a catalog, it can read no table.
struct BindContext {
  Catalog* catalog = nullptr;
  Settings settings;
  std::string default_schema = "dbo";
  /// Whether to refuse a plain view or function that has other settings than the query. Spark needs this, since it has
  /// one ANSI mode and one time zone for a whole query.
  bool refuses_other_settings = false;
};

}  // namespace mlv::plan
