#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "delta/pruning.h"
#include "engine/sources.h"
#include "engine/spark/connection.h"
#include "engine/spark/tables.h"

namespace mlv::engine::spark {

/// Turns scans into SELECTs over a job's file views. Spark is told the files, and never reads a Delta log: a change, or
/// a view that is not yet published, is in none.
class ScanWriter {
 public:
  /// Stores text in a file that Spark can read, and returns the file's place.
  using TextStore = std::function<storage::Place(const std::string& text)>;

  ScanWriter(Job& job, TextStore store_text) : job_(job), store_text_(std::move(store_text)) {}

  std::string Write(const DeltaSource& source, std::span<const delta::Condition> conditions);
  std::string Write(const HeldFiles& held);
  /// The total size of the files that the scans so far read.
  int64_t bytes() const { return bytes_; }

 private:
  std::string WriteFiles(const DeltaSource& source, const std::vector<size_t>& indexes);
  std::string AddView(FileView view);

  Job& job_;
  TextStore store_text_;
  int64_t bytes_ = 0;
};

/// Returns a schema as JSON, with each field's column-mapping id as its Parquet field id.
std::string SchemaWithFieldIds(const Schema& physical);

}  // namespace mlv::engine::spark
