#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"
#include "plan/settings.h"
#include "sql/query.h"

namespace mlv::engine {
struct TableStorage;
}

namespace mlv::plan {

/// Stored rows at one fixed version. A plan knows their columns and their statistics, and only an engine knows where
/// they are.
class Table {
 public:
  virtual ~Table() = default;
  /// The parts by which a query may qualify its columns, outermost first: lake, schema, table.
  virtual const std::vector<std::string>& name() const = 0;
  virtual const Schema& schema() const = 0;

  /// The number of rows, as far as it is known without reading any.
  virtual std::optional<int64_t> EstimateRows() const { return std::nullopt; }
  /// The most distinct values that a column can have, as far as its statistics tell.
  virtual std::optional<double> CountPossibleValues(size_t /*column*/) const { return std::nullopt; }
  /// Whether an engine has computed these rows and keeps them, in which case their number is exact.
  virtual bool is_materialized() const { return false; }
  /// Tells an engine how to scan the table; see engine/table_storage.h. One that stands only for columns says nothing.
  virtual void DescribeStorage(engine::TableStorage& /*storage*/) const {}
};
using TablePtr = std::shared_ptr<const Table>;

/// A table that queries can be bound over, and that no engine can scan.
class ColumnsOnly final : public Table {
 public:
  ColumnsOnly(std::vector<std::string> name, Schema schema) : name_(std::move(name)), schema_(std::move(schema)) {}
  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }

 private:
  std::vector<std::string> name_;
  Schema schema_;
};

class Catalog;
struct Expression;
struct Plan;

/// A plain view (CREATE VIEW), which the binder inlines.
struct InlineView {
  std::vector<std::string> name;
  std::string query;
  std::vector<std::string> query_columns;  // Those that the query had when the view was made, or empty for all.
  std::vector<std::string> columns;        // New names for them, or empty.
  std::string default_schema;
  Settings settings;
  /// Where its names are looked up, if not in the catalog that gave it.
  std::shared_ptr<Catalog> catalog;
};

struct TableRequest {
  ast::QualifiedName name;
  std::string default_schema;               // Of a one-part name.
  std::optional<int64_t> version;           // VERSION AS OF
  std::optional<int64_t> timestamp_micros;  // TIMESTAMP AS OF
  /// Only the catalog of a flow gives other rows for a stream than for the table.
  ast::Streaming streaming = ast::Streaming::kNo;
};

struct FileRequest {
  ast::FileRead files;
  /// As in a TableRequest. It also tells in which lake the query was written.
  std::string default_schema;
  /// The zone of the times that name none.
  std::string time_zone;
};

/// What the binder needs to know of a lake.
class Catalog {
 public:
  virtual ~Catalog() = default;
  /// Throws kTableNotFound. The binder adds the position.
  virtual std::variant<TablePtr, InlineView> Resolve(const TableRequest& request) = 0;
  /// The rows of files. The last column is `_metadata`, which `*` leaves out.
  virtual std::shared_ptr<const Plan> ResolveFiles(const FileRequest& /*request*/) {
    ThrowUnsupported("reading files here");
  }
  /// The rows of `last_snapshot_version()` or `current_snapshot_version()`.
  virtual TablePtr ResolveSnapshotVersion(const std::string& function) {
    throw Error(ErrorCode::kInvalidQuery,
                function + "() is only for a flow that has AUTO CDC FROM SNAPSHOT and WITH VERSION");
  }
  /// The rows of `rejected_rows(view)`.
  virtual std::shared_ptr<const Plan> ResolveRejectedRows(const TableRequest& /*view*/) {
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = "a stored view cannot read rejected_rows",
                 .hint = "Copy those rows to a table with CREATE TABLE ... AS SELECT, and read the copy.",
                 .holds_on_spark = true});
  }
  /// The rows of `table_changes`. Each bound is a BIGINT version or a TIMESTAMP, and the second may be absent.
  virtual std::shared_ptr<const Plan> ResolveChanges(const TableRequest& /*table*/,
                                                     const std::vector<std::shared_ptr<const Expression>>& /*bounds*/) {
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = "a stored view cannot read table_changes",
                 .hint = "Read the table itself, since a refresh takes only its changes anyway.",
                 .holds_on_spark = true});
  }

  /// The rows of a table in `information_schema`. Null for any other name.
  virtual std::shared_ptr<const Plan> FindInformation(const TableRequest& /*request*/) { return nullptr; }

  /// The value of a session's variable, of a parameter marker such as `:name`, or of "current_catalog()". Null if there
  /// is none. Names are in lower case.
  virtual std::shared_ptr<const Expression> FindVariable(const std::string& /*name*/) { return nullptr; }

  /// Computes a constant that the binder cannot, such as the instant in `TIMESTAMP AS OF now() - INTERVAL 1 HOUR`.
  /// Empty where the catalog has no engine to do so.
  virtual std::optional<Value> Evaluate(const std::shared_ptr<const Expression>& /*constant*/) { return std::nullopt; }
};

/// For InlineView::catalog, where the catalog outlives the binding.
inline std::shared_ptr<Catalog> Borrow(Catalog& catalog) { return {std::shared_ptr<void>(), &catalog}; }

}  // namespace mlv::plan
