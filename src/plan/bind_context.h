#pragma once

#include <string>

#include "plan/catalog.h"
#include "plan/settings.h"

namespace mlv::plan {

struct BindContext {
  Catalog* catalog = nullptr;
  Settings settings;
  std::string default_schema = "dbo";
  /// For an engine that has one ANSI mode and time zone for a whole query.
  bool refuses_other_settings = false;
};

}  // namespace mlv::plan
