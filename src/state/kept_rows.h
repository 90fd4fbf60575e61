#pragma once

#include "state/store.h"

// A streaming table that does more than append keeps what its flows have taken: the events of change capture, or the
// input of an aggregate. The table is a query over those rows, so late rows, rebuilds and `mlv verify` need no code of
// their own.
namespace mlv::state {

/// Opens the store of kept rows. Its columns are stored by position, since Delta may not allow their names. Columns are
/// only ever added at the end.
Store StoreOfKept(lake::Lake& lake, const storage::Place& view, const lake::KeptRows& kept);

}  // namespace mlv::state
