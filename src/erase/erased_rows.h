#pragma once

#include <map>
#include <optional>
#include <string>

#include "erase/moved_condition.h"
#include "trace/finder.h"
#include "write/row_edit.h"

namespace mlv::erase {

/// What is known of the erased rows of a table or view, or of a query.
struct ErasedRows {
  /// The erased rows that could be computed, or null if there are none.
  plan::PlanPtr rows;
  CarriedCondition condition;

  static ErasedRows Meeting(const NamedCondition& condition) { return {.condition = {.alternatives = {condition}}}; }
};

using ErasedByTable = std::map<plan::TablePtr, ErasedRows>;

/// Works out which of a query's rows derive from the erased rows of its tables. A group that also has other rows does
/// not count as erased.
ErasedRows DeriveErased(const plan::PlanPtr& query, const ErasedByTable& tables, trace::Finder& finder);

/// Returns the addresses of the erased rows among `stored`. `now` is what the view's query gives after the erasure, and
/// may be null. Among duplicates, it picks only as many as were erased, and spares those that the query still gives.
write::RowAddresses FindAddresses(const plan::PlanPtr& stored, const ErasedRows& erased, const plan::PlanPtr& now,
                                  trace::Finder& finder);

/// Counts the stored rows that are not in `now`, the query's present result. If `now` is null, that is all of them.
int64_t CountUnexplained(const plan::PlanPtr& stored, const plan::PlanPtr& now, trace::Finder& finder);

/// Stored rows that still have a value which only erased rows had.
struct LeftoverValues {
  int64_t rows = 0;
  /// One of the columns in which such a value was found.
  std::string column;
};

/// Finds the stored rows with a value that an erased row has and no row of `now` has: an integer in the same column, or
/// a string in any column. Such a row may be an earlier version of an erased row, or may have copied the value from
/// one.
std::optional<LeftoverValues> FindLeftoverValues(const plan::PlanPtr& stored, const plan::PlanPtr& erased,
                                                 const plan::PlanPtr& now, trace::Finder& finder);

}  // namespace mlv::erase
