#pragma once

#include <set>
#include <string>

#include "ingest/folder/settings.h"
#include "plan/plan.h"

// A column, field or array element that has had no value is stored as STRING, but gets its type from the first values
// that come. Such a part of a row is named by its path, as in `user`.`tags`[].
namespace mlv::ingest {

using PartPaths = std::set<std::string>;

/// The paths of the STRING parts of all columns that the statement does not declare.
PartPaths InferredText(const Schema& ingested, const FolderSettings& settings);

/// Those of `parts` that hold no value in any row.
PartPaths FindUntyped(lake::Lake& lake, const plan::TablePtr& rows, const PartPaths& parts);

/// The column's type, with `replacement` for these parts.
DataType ReplaceParts(const Field& column, const PartPaths& parts, const DataType& replacement);

/// The column's value with NULL for the `untyped` parts, as the types that `wanted` has there. Its type has the same
/// structure as `wanted` above those parts.
plan::ExpressionPtr RetypeUntyped(const plan::Column& column, const PartPaths& untyped, const DataType& wanted);

}  // namespace mlv::ingest
