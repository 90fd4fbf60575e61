#pragma once

#include "delta/actions.h"

namespace mlv::delta {

/// If `metadata` maps columns, gives each field at every depth its id and physical name. `previous` is what the table
/// had, or null: a column that keeps its name and type keeps both, and no id is ever used twice.
void AssignColumnMapping(Metadata& metadata, const Metadata* previous);

/// The same for a table that is altered, whose fields keep the ids that they carry.
void MapNewFields(Metadata& metadata);

/// For metadata that takes the place of `previous`: makes it remember the ids that `previous` has given out.
void KeepColumnIdsUsed(Metadata& metadata, const Metadata& previous);

}  // namespace mlv::delta
