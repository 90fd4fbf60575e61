#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/value.h"
#include "plan/settings.h"
#include "plan/table.h"
#include "sql/query.h"

namespace mlv::plan {

class Catalog;
struct Expression;
struct Plan;

/// A plain view (CREATE VIEW), which the binder inlines.
struct InlineView {
  std::vector<std::string> name;
  std::string query;
  std::vector<std::string> query_columns;  // The query's column names when the view was made. Empty means all.
  std::vector<std::string> columns;        // The names that the view gives those columns, or empty to keep theirs.
  std::string default_schema;
  Settings settings;
  /// The catalog in which the query's names are looked up. Null means the catalog that returned this view.
  std::shared_ptr<Catalog> catalog;
};

struct TableRequest {
  ast::QualifiedName name;
  std::string default_schema;               // The schema in which a one-part name is looked up.
  std::optional<int64_t> version;           // VERSION AS OF
  std::optional<int64_t> timestamp_micros;  // TIMESTAMP AS OF
  /// Whether STREAM precedes the name. Only a flow's catalog gives other rows for a stream than for the table.
  ast::Streaming streaming = ast::Streaming::kNo;
};

struct FileRequest {
  ast::FileRead files;
  /// The query's default schema, which also tells in which lake the query was written.
  std::string default_schema;
  /// The time zone for timestamps in the files that name no zone.
  std::string time_zone;
};

/// The binder's view of a lake: it resolves names to tables, plain views and files. Only Resolve must be implemented.
class Catalog {
 public:
  virtual ~Catalog() = default;
  /// Finds a table or plain view. Throws kTableNotFound if there is none, and the binder adds the position.
  virtual std::variant<TablePtr, InlineView> Resolve(const TableRequest& request) = 0;
  /// Returns a plan that reads the files. Its last column is `_metadata`, which `*` leaves out.
  virtual std::shared_ptr<const Plan> ResolveFiles(const FileRequest& /*request*/) {
    ThrowUnsupported("reading files here");
  }
  /// Returns the table of `last_snapshot_version()` or `current_snapshot_version()`.
  virtual TablePtr ResolveSnapshotVersion(const std::string& function);
  /// Returns the plan of `rejected_rows(view)`.
  virtual std::shared_ptr<const Plan> ResolveRejectedRows(const TableRequest& view);
  /// Returns the plan of `table_changes`. Each of the one or two bounds is a BIGINT version or a TIMESTAMP.
  virtual std::shared_ptr<const Plan> ResolveChanges(const TableRequest& table,
                                                     const std::vector<std::shared_ptr<const Expression>>& bounds);

  /// Returns the plan of a table in `information_schema`, or null for any other name.
  virtual std::shared_ptr<const Plan> FindInformation(const TableRequest& /*request*/) { return nullptr; }

  /// Returns the value of a session's variable, of a parameter marker such as `:name`, or of "current_catalog()".
  /// Returns null if there is none. `name` is in lower case.
  virtual std::shared_ptr<const Expression> FindVariable(const std::string& /*name*/) { return nullptr; }

  /// Computes a constant that the binder cannot, such as the instant in `TIMESTAMP AS OF now() - INTERVAL 1 HOUR`.
  /// Returns nothing if the catalog has no engine.
  virtual std::optional<Value> Evaluate(const std::shared_ptr<const Expression>& /*constant*/) { return std::nullopt; }
};

/// Returns a pointer for InlineView::catalog that does not own the catalog. The catalog must outlive the binding.
inline std::shared_ptr<Catalog> Borrow(Catalog& catalog) { return {std::shared_ptr<void>(), &catalog}; }

}  // namespace mlv::plan
