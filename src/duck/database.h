#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/data_type.h"
#include "base/value.h"
#include "duck/options.h"
#include "duck/row_feed.h"
#include "duck/vector.h"

namespace mlv::duck {

class RowBuffer;
class SharedObjects;

/// Returns DuckDB's version, such as "v1.5.1".
std::string LibraryVersion();

/// Whether MLV_TRACE is set, so that each statement is printed to standard error with its time.
bool IsTracing();
void Trace(int64_t millis, const std::string& statement);

/// The threads and the memory that DuckDB may use.
struct Resources {
  int64_t threads = 1;
  int64_t memory_bytes = 0;
};

/// A C++ function that SQL can call. It sees NULL arguments, runs on several threads at once, and may throw Error.
/// It runs under the cancellation of its query.
struct ScalarFunction {
  std::string name;
  std::vector<DataType> parameters;
  DataType result;
  /// A volatile function is called exactly once for each row: it is never folded, shared or moved.
  bool is_volatile = false;
  std::function<void(const Batch& arguments, Vector& result)> body;
};

/// An in-memory DuckDB, which starts on first use. Safe to share between threads.
class Database {
 public:
  explicit Database(DatabaseOptions options = {});
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  const DatabaseOptions& options() const;

  /// Makes a function callable on every connection. A name that is already registered keeps its first function.
  void Register(ScalarFunction function);

  /// Returns a table expression that scans the feed, in no fixed order. It works on any connection while the feed
  /// lives.
  std::string Offer(const std::shared_ptr<const RowFeed>& feed);
  std::string Offer(const std::shared_ptr<const RowBuffer>& rows);

  SharedObjects& objects() const;

  /// Closes DuckDB until the next query, which is the only way to free its cache of file metadata. Call it only while
  /// there is no connection, and no table or generated SQL that is still to be used.
  void Restart();

  /// Lets queries read http:// URLs on this machine. From then on, `explain` rewrites each of DuckDB's error messages.
  void AllowHttp(const std::string& module_folder, std::string (*explain)(std::string_view report));

 private:
  friend class Connection;
  struct State;
  std::unique_ptr<State> state_;
};

/// Runs DuckDB SQL, for one thread at a time. Every failure is an Error; one thrown by a ScalarFunction keeps its code.
/// Its queries throw kCancelled once the work of the thread that made it is cancelled.
class Connection {
 public:
  explicit Connection(Database& database);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  const Resources& resources();

  void Execute(const std::string& sql);
  /// Runs a SELECT, and passes each batch of its result to `consume` as it is produced.
  void Stream(const std::string& select, const std::function<void(const Batch&)>& consume);
  std::vector<Row> Query(const std::string& sql);
  /// Equivalent to Query(before + select + after), but a SELECT that reads files is planned once instead of twice.
  std::vector<Row> QueryAround(std::string_view before, const std::string& select, std::string_view after = "");

  /// Returns the columns of a query as the nearest Spark types, without running it. Throws kUnsupportedType if a column
  /// has no such type.
  Schema Describe(const std::string& sql);

  /// Makes a temporary table, which only this connection sees.
  void CreateTable(const std::string& name, const Schema& schema, const std::vector<Row>& rows);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace mlv::duck
