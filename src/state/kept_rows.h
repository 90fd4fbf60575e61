#pragma once

#include "state/store.h"

// A streaming table that does more than append keeps what its flows have taken, and is a query over that: the events of
// change capture, or the rows below an aggregate. So late rows, rebuilds and `mlv verify` need nothing of their own.
namespace mlv::state {

/// Its columns are stored by position, since Delta may not allow their names. Columns are only ever added at the end.
Store StoreOfKept(lake::Lake& lake, const storage::Place& view, const lake::KeptRows& kept);

}  // namespace mlv::state
