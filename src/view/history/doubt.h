#pragma once

#include <optional>
#include <string>

#include "lake/object.h"
#include "lake/record.h"

// History cannot be computed again. So where any other view would be rebuilt, one that keeps history stops, and names
// the statement by which a person can settle the matter.
namespace mlv::view {

/// Throws kDataAtRisk if the view's history, or its account of what it has taken, may not be as it was left.
void RefuseDoubt(lake::Lake& lake, const lake::Object& view, const std::optional<lake::Record>& record);

/// Whether the flows of a streaming table have given it any row, or any event.
bool HasTakenRows(const lake::Object& table);

/// Whether the object may have rows that could not be computed again.
bool HasHistory(const lake::Object& object);

/// "ALTER STREAMING TABLE name " or "ALTER MATERIALIZED LAKE VIEW name ", and then `action`.
std::string AlterStatement(const lake::Object& view, std::string_view action);

/// Throws kDataAtRisk for a definition that cannot hold the history which `view` has. `how` follows "would".
[[noreturn]] void RefuseOtherHistory(const lake::ObjectName& view, std::string_view how);

[[noreturn]] void RefuseStreamOutsideFlow();

}  // namespace mlv::view
