#pragma once

#include <chrono>
#include <cstdint>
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
  /// As DDL or as JSON.
  std::string schema;
};

struct Job {
  std::string sql;
  std::vector<FileView> views;
  plan::Settings settings;
  /// Python functions that the SQL calls, as the package `lakeviews` encodes them.
  std::string functions;
};

/// Where a job's rows go, as Parquet.
struct Destination {
  /// It must not exist.
  storage::Place folder;
  /// Columns that become folders, each "name=value".
  std::vector<std::string> keys;
  /// As JSON, where the files need field ids.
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

  /// Throws kExecution if it takes longer than `patience`.
  void Write(const Job& job, const Destination& destination, std::optional<std::chrono::seconds> patience = {});
  /// The columns of the job's result. It runs none of the job's functions.
  Schema Describe(const Job& job);

 private:
  class Channel;
  std::unique_ptr<Channel> channel_;
};

}  // namespace mlv::engine::spark
