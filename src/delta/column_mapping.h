#pragma once

#include "delta/actions.h"

namespace mlv::delta {

/// If column mapping is on, gives each field at every depth its id and physical name. `previous` is the table's former
/// metadata, or null. A column with an unchanged name and type keeps both annotations, and no id is ever reused.
void AssignColumnMapping(Metadata& metadata, const Metadata* previous);

/// Like AssignColumnMapping, but for ALTER TABLE: fields keep the ids that they carry, and only new fields get one.
void MapNewFields(Metadata& metadata);

/// Raises maxColumnId in `metadata`, which replaces `previous`, so that no id given out by `previous` is reused.
void KeepColumnIdsUsed(Metadata& metadata, const Metadata& previous);

}  // namespace mlv::delta
