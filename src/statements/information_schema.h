#pragma once

#include <string>
#include <string_view>

#include "lake/fwd.h"
#include "plan/plan.h"
#include "statements/context.h"

namespace mlv::statements {

inline constexpr std::string_view kInformationSchema = "information_schema";

/// Returns the rows of a table of information_schema, with Databricks's column names. Throws kTableNotFound.
plan::PlanPtr PlanInformation(lake::Catalog& catalog, const SessionState& session, const std::string& table);

/// Returns the columns of a table or view, or none if it cannot be read.
Schema ColumnsOfObject(lake::Catalog& catalog, const lake::Object& object);

}  // namespace mlv::statements
