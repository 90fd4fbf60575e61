#pragma once

#include <string>

#include "base/data_type.h"
#include "lake/object.h"

// How the columns that a view has stored differ from those that its query gives now.
namespace mlv::view {

/// Describes the differences for a message, as in "`a` is new, `b` is now BIGINT".
std::string DescribeColumnChanges(const Schema& stored, const Schema& wanted);

/// Whether `wanted` lacks a stored column or nested field, or gives it a type that cannot hold all of its values.
bool LosesColumns(const Schema& stored, const Schema& wanted);

/// Throws kSchemaMismatch if LosesColumns holds for a materialized view. Its readers rely on its columns, so only a
/// statement about the view itself may take one away.
void RefuseLossOfColumns(const lake::Object& view, const Schema& wanted);

}  // namespace mlv::view
