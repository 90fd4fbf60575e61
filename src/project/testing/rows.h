#pragma once

#include <vector>

#include "base/data_type.h"
#include "base/value.h"

namespace mlv::project::testing {

struct Rows {
  Schema columns;
  std::vector<Row> rows;
};

/// What is known of the columns of a table or view.
struct Shape {
  /// The known columns. A column whose type is unknown has the type of NULL.
  Schema columns;
  /// Whether `columns` lists every column.
  bool is_complete = false;
};

/// Projects the rows onto `columns`, matching by name. A column that the rows lack is NULL.
Rows WithColumns(const Rows& rows, Schema columns);

}  // namespace mlv::project::testing
