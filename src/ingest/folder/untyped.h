#pragma once

#include <set>
#include <string>

#include "ingest/folder/settings.h"
#include "plan/plan.h"

// A column, field or array element that has had no value is *untyped*. It is stored as STRING, but gets its type from
// the first values that come. Such a part of a row is named by its path, as in `user`.`tags`[].
namespace mlv::ingest {

using PartPaths = std::set<std::string>;

/// Returns the paths of the STRING parts of all columns that the statement does not declare.
PartPaths InferredText(const Schema& ingested, const FolderSettings& settings);

/// Returns those of `parts` that hold no value in any row.
PartPaths FindUntyped(lake::Lake& lake, const plan::TablePtr& rows, const PartPaths& parts);

/// Returns the column's type, with `replacement` as the type of these parts.
DataType ReplaceParts(const Field& column, const PartPaths& parts, const DataType& replacement);

/// Returns the column's value, with the `untyped` parts replaced by NULLs of the types that `wanted` has there. Above
/// those parts, the column's type must have the same structure as `wanted`.
plan::ExpressionPtr RetypeUntyped(const plan::Column& column, const PartPaths& untyped, const DataType& wanted);

}  // namespace mlv::ingest
