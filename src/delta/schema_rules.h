#pragma once

#include "base/data_type.h"
#include "delta/actions.h"

namespace mlv::delta {

/// Throws, with a hint, unless Delta can store the columns' types and partition by the partition columns.
void CheckStorable(const Metadata& metadata);

/// Throws, with a hint, for a name that needs column mapping in a table without it. Columns that are already in
/// `previous` are accepted, since some writers allow such names.
void CheckColumnNames(const Metadata& metadata, const Schema& previous);

/// Fits columns from elsewhere to a table that had the columns `previous`. A column that is new or changed loses the
/// annotations of the table it came from, and may hold NULL at any depth below the top, as in Spark.
Schema AdoptColumns(Schema columns, const Schema& previous);

/// Whether the files of a table with `before` hold the same rows under `after`, but for added nullable columns.
bool KeepsFilesValid(const Metadata& before, const Metadata& after);

}  // namespace mlv::delta
