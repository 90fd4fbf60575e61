#pragma once

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/data_type.h"
#include "plan/settings.h"
#include "storage/place.h"

namespace mlv::engine::spark {

/// Files that a job's SQL reads as a temporary view. Its columns are p0, p1 and so on, and for Parquet then `file`, the
/// encoded name of the row's file, and `number`, the row's place in it.
struct FileView {
  std::string name;
  std::string format = "parquet";
  std::vector<storage::Place> files;
  /// The files' schema, as DDL or as JSON.
  std::string schema;
};

/// A query for Spark, with the files and functions that it needs.
struct Job {
  std::string sql;
  std::vector<FileView> views;
  plan::Settings settings;
  /// Python functions that the SQL calls, as the package `lakeviews` encodes them.
  std::string functions;
};

/// Where a job's rows go, as Parquet.
struct Destination {
  /// The output folder, which must not exist yet.
  storage::Place folder;
  /// The columns to partition by. Each becomes a level of folders named "name=value".
  std::vector<std::string> keys;
  /// The output schema as JSON, if the files need Parquet field ids. Otherwise empty.
  std::string schema;
  std::map<std::string, std::string> options;
};

/// The PySpark process through which all work goes. Safe to share between threads. A call whose work is cancelled
/// cancels its job and throws.
class Connection {
 public:
  /// `address` is an sc:// URL or a master's.
  explicit Connection(const std::string& address);
  ~Connection();
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;

  /// Runs the job and writes its rows. Throws kExecution if that takes longer than `timeout`.
  void Write(const Job& job, const Destination& destination, std::optional<std::chrono::seconds> timeout = {});
  /// The columns of the job's result. It runs none of the job's functions.
  Schema Describe(const Job& job);

 private:
  class Channel;
  std::unique_ptr<Channel> channel_;
};

}  // namespace mlv::engine::spark
