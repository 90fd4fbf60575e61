#pragma once

#include <string>
#include <vector>

#include "erase/erased_rows.h"
#include "trace/view_as_read.h"

// Erases from the rows that a view stores as data, which a refresh would keep: its ingested rows, its kept rows or
// events, and its own rows if it only appends or has frozen rows.
namespace mlv::erase {

/// Whether the view stores any rows that a refresh would not compute again.
bool HoldsData(const lake::Definition& view);

/// Whether the view has rows from flows that no longer run, or from tables that it no longer reads. In such rows, the
/// values in the condition may identify someone else.
bool HasRowsOfOtherSources(const trace::ViewAsRead& view);

/// Throws kUnsupported if a condition on the view's columns cannot be pushed down to its ingested or kept rows.
void RequireErasable(const trace::ViewAsRead& view, const NamedCondition& condition);

struct Removal {
  /// How many of the view's own rows were removed. If the view must be rebuilt, the next refresh counts them instead.
  int64_t rows = 0;
  /// What may be left, as clauses for Scope::unreached in which "it" means the view.
  std::vector<std::string> unreached;
};

// Each function below makes at most one commit. After a kDeltaConflict, the caller must read the view again.

/// Removes the rows that meet a condition on the view's own columns.
Removal EraseChosen(const trace::ViewAsRead& view, const NamedCondition& condition, trace::Finder& finder);
/// Removes the rows that were derived from the erased rows of the view's sources.
Removal EraseDerived(const trace::ViewAsRead& view, const ErasedByTable& sources, trace::Finder& finder);

}  // namespace mlv::erase
