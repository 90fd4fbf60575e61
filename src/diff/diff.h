#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "base/error.h"
#include "base/value.h"
#include "lake/fwd.h"
#include "lake/object_name.h"

// How a table or materialized view differs between two lakes or two versions.
namespace mlv::diff {

struct ColumnChange {
  /// One of "added", "removed", "retyped", "renamed" (to another letter case) or "moved".
  std::string_view kind;
  std::optional<Field> before;
  std::optional<Field> after;

  const std::string& name() const { return after ? after->name : before.value().name; }
};

/// Where the key that pairs rows came from: the request, a UNIQUE rule or hint, or the view's query.
enum class KeySource : uint8_t { kNone, kGiven, kRule, kQuery };

struct ChangedRow {
  Row before;
  Row after;
  /// The positions of the cells that differ.
  std::vector<size_t> columns;
};

struct RowChanges {
  /// The columns that both sides have, in the types in which they were compared. Rows and positions refer to these.
  Schema columns;
  /// The positions of the key's columns. Without a key, rows are compared as a bag, and none counts as changed.
  std::vector<size_t> key;
  KeySource key_source = KeySource::kNone;
  int64_t added = 0;
  int64_t removed = 0;
  int64_t changed = 0;
  /// For each column, the number of changed rows in which it differs.
  std::vector<int64_t> changed_by_column;
  /// The first few rows of each kind of difference, in order of key.
  std::vector<Row> added_rows;
  std::vector<Row> removed_rows;
  std::vector<ChangedRow> changed_rows;
};

struct TableState {
  int64_t version = 0;
  int64_t rows = 0;
};

struct TableDiff {
  lake::ObjectName name;
  /// The table's version and size on each side, or nothing for a side that lacks the table.
  std::optional<TableState> before;
  std::optional<TableState> after;
  std::vector<ColumnChange> columns;
  RowChanges rows;
  /// Whether the view is sensitive, in which case the difference has counts and no example rows.
  bool is_sensitive = false;
  /// Remarks for the user, such as that a candidate key was not unique.
  std::vector<std::string> notes;
  /// Why the comparison failed. Only DiffViews sets this, whereas DiffTable throws.
  std::optional<Error> error;

  bool Differs() const;
  /// Returns "Equal", "Different", "Added", "Removed" or "Failed".
  std::string_view Verdict() const;
};

struct DiffSide {
  lake::Lake* lake = nullptr;
  /// The version to compare, which by default is the latest.
  std::optional<int64_t> version;
  /// The table's name on this side, if it differs. The table must then exist on both sides.
  std::optional<lake::ObjectName> name;
};

struct DiffRequest {
  /// If both sides are the same table of the same lake, `from` is by default the version before `to`.
  DiffSide from;
  DiffSide to;
  /// The columns that identify a row. The default is those of a UNIQUE rule, or else the query's own key, if any.
  std::vector<std::string> key;
  /// How many example rows to show of each kind of difference.
  int64_t most_rows = 10;
};

/// Compares one table or view. Values are equal only if no reader could tell them apart. It computes with the engine of
/// `to`, and writes nothing.
TableDiff DiffTable(const DiffRequest& request, const lake::ObjectName& name);

/// Compares every materialized view of two lakes, in order of name. For a development lake and its base, it compares
/// only the views that the former has built. A view that cannot be compared gets an `error`.
std::vector<TableDiff> DiffViews(const DiffRequest& request);

}  // namespace mlv::diff
