#pragma once

#include <optional>
#include <string>

#include "lake/object.h"
#include "lake/record.h"

// Guards for a view's history, which cannot be computed again. Where any other view would be rebuilt, one that keeps
// history stops with an error, which names the statement by which a person can decide how to go on.
namespace mlv::view {

/// Throws kDataAtRisk if the view's history, or its record of what it has taken, may have been changed or damaged.
void RequireIntactHistory(lake::Lake& lake, const lake::Object& view, const std::optional<lake::Record>& record);

/// Whether the flows of a streaming table have given it any row, or any event.
bool HasTakenRows(const lake::Object& table);

/// Whether the object may have rows that could not be computed again.
bool HasHistory(const lake::Object& object);

/// Returns "ALTER STREAMING TABLE name " or "ALTER MATERIALIZED LAKE VIEW name ", followed by `action`.
std::string AlterStatement(const lake::Object& view, std::string_view action);

/// Throws kDataAtRisk for a new definition that cannot keep the history of `view`. In the message, `how` follows
/// "would".
[[noreturn]] void RefuseOtherHistory(const lake::ObjectName& view, std::string_view how);

[[noreturn]] void RefuseStreamOutsideFlow();

}  // namespace mlv::view
