#pragma once

#include <string>
#include <vector>

#include "erase/erased_rows.h"
#include "trace/view_as_read.h"

// Erases from what a view holds as data, where a refresh would keep the rows: its copy of files, its kept rows or
// events, and its own rows if it only appends or has frozen ones.
namespace mlv::erase {

/// Whether the view holds any such rows.
bool HoldsData(const lake::Definition& view);

/// Whether it has rows of flows that no longer run, or of tables that it no longer reads. In those, the condition's
/// values may mean someone else.
bool HasRowsOfOtherSources(const trace::ViewAsRead& view);

/// Throws kUnsupported if a condition on the view's rows cannot be said of the rows that it holds.
void RequireErasable(const trace::ViewAsRead& view, const NamedCondition& condition);

struct Removal {
  /// The view's own rows that went. Where it is to be computed again, the next refresh counts them.
  int64_t rows = 0;
  /// Clauses for Scope::unreached, about "it".
  std::vector<std::string> unreached;
};

// Each of these makes one commit, or none. After a kDeltaConflict, read the view again.

/// Removes the rows that meet a condition on the view's own columns.
Removal EraseChosen(const trace::ViewAsRead& view, const NamedCondition& condition, trace::Finder& finder);
/// Removes the rows that came of the erased rows of its sources.
Removal EraseDerived(const trace::ViewAsRead& view, const ErasedByTable& sources, trace::Finder& finder);

}  // namespace mlv::erase
