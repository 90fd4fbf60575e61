#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "base/json_tree.h"
#include "formats/files/data_file.h"
#include "formats/json/strict_parser.h"

namespace mlv::formats {

/// Where a reader stands in a file: before a record, or at the end.
struct JsonPlace {
  size_t offset = 0;
  bool is_in_array = false;
};

/// Reads the objects of a file one at a time. They may follow each other, or stand in arrays.
class RecordReader {
 public:
  /// Starts at the first record.
  explicit RecordReader(const FileBytes& bytes);
  RecordReader(const FileBytes& bytes, JsonPlace place) : bytes_(bytes), place_(place) {}

  const JsonPlace& place() const { return place_; }
  bool done() const { return place_.offset == bytes_.view().size(); }
  /// Reads the next record, which is valid until the next call. Throws kInvalidFile for text that is not a JSON object,
  /// and kLimitExceeded for an object that is too large.
  const JsonNode& Read();

 private:
  bool Accept(char mark);
  void FindRecord();

  const FileBytes& bytes_;
  JsonPlace place_;
  StrictParser parser_;
  JsonNode record_;
};

/// Throws kLimitExceeded for the record at `offset`, whose values are nested too deeply.
[[noreturn]] void RefuseDeepRecord(const FileBytes& bytes, size_t offset);

/// Returns a value as compact JSON, with its numbers spelled as they were.
std::string JsonTextOf(const JsonNode& node);

}  // namespace mlv::formats
