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
  /// Those that could be computed, or null.
  plan::PlanPtr rows;
  /// The rows that meet it are erased ones, however old.
  std::optional<NamedCondition> condition;
};

using ErasedByTable = std::map<plan::TablePtr, ErasedRows>;

/// What a query makes of the erased rows of its tables. A group that also has other rows does not come out as it is
/// stored, so it is not taken for erased.
ErasedRows Derive(const plan::PlanPtr& query, const ErasedByTable& tables, trace::Finder& finder);

/// The addresses of the stored rows that are erased ones. `now` is what their query gives without those, and may be
/// null. Of rows that are equal, only as many go as were erased, and none that the query still gives.
write::RowAddresses FindAddresses(const plan::PlanPtr& stored, const ErasedRows& erased, const plan::PlanPtr& now,
                                  trace::Finder& finder);

/// How many of the stored rows the query does not give.
int64_t CountUnexplained(const plan::PlanPtr& stored, const plan::PlanPtr& now, trace::Finder& finder);

struct Echoes {
  int64_t rows = 0;
  /// One of the columns in which they were found.
  std::string column;
};

/// Finds the stored rows with a value that an erased row has, and no row of `now`: an integer in the same column, or a
/// text in any. Such a row may be an earlier version of an erased one, or may have taken the value from one.
std::optional<Echoes> FindEchoes(const plan::PlanPtr& stored, const plan::PlanPtr& erased, const plan::PlanPtr& now,
                                 trace::Finder& finder);

}  // namespace mlv::erase
