#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/json_tree.h"
#include "formats/files/data_file.h"
#include "formats/values/column_profile.h"

namespace mlv::formats {

/// The record whose values are being surveyed.
struct RecordContext {
  const DataFile& file;
  const FileBytes& bytes;
  size_t offset;
  const DateReader& dates;
  const std::string& null_value;
  /// How many different keys all records so far have had, at any depth.
  size_t& key_count;
};

/// What the values at one place in the records have in common.
struct Shape {
  /// The key, spelled as in the first record that has it.
  std::string key;
  std::vector<std::string> spellings;
  /// Blank strings do not count, since many writers spell a missing number so.
  bool has_strings = false;
  bool has_numbers = false;
  bool has_booleans = false;
  bool has_objects = false;
  /// Its objects have too many different keys for these to be fields.
  bool is_dictionary = false;
  /// The first file that has the key, and the one with the first value that has two readings.
  const DataFile* first_file = nullptr;
  const DataFile* twofold_file = nullptr;
  ColumnProfile profile;
  /// Null unless there are arrays.
  std::unique_ptr<Shape> element;
  std::vector<std::unique_ptr<Shape>> fields;
  /// Into `fields`, by each spelling of a key and by its NameKey.
  std::unordered_map<std::string, size_t> field_indexes;

  /// Throws kInvalidFile for an object with a repeated key, and kLimitExceeded for too many keys or levels.
  void Add(const JsonNode& node, const RecordContext& record, int depth = 0);

 private:
  void AddObject(const JsonNode& node, const RecordContext& record, int depth);
  size_t IndexOf(const std::string& name, const RecordContext& record);

  /// Tells a repeated key: the number of its parent's objects when it was last seen.
  int64_t last_seen_ = 0;
  int64_t objects_ = 0;
};

/// The text that a simple value is read from. JSON's 12E3 is always a number.
std::string_view ScalarTextOf(const JsonNode& node, std::string& buffer);

}  // namespace mlv::formats
