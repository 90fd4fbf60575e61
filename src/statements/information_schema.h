#pragma once

#include <string>
#include <string_view>

#include "lake/catalog.h"
#include "plan/plan.h"
#include "statements/context.h"

namespace mlv::statements {

inline constexpr std::string_view kInformationSchema = "information_schema";

/// The rows of one of its tables, with the names of Databricks's columns. Throws kTableNotFound.
plan::PlanPtr PlanInformation(lake::Catalog& catalog, const SessionState& session, const std::string& table);

/// None for an object that cannot be read.
Schema ColumnsOfObject(lake::Catalog& catalog, const lake::Object& object);

}  // namespace mlv::statements
