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
  /// The number of different keys in all records so far, at any depth.
  size_t& key_count;
};

/// What the values at one place in the records have in common.
struct Shape {
  /// The key, spelled as in the first record that has it.
  std::string key;
  std::vector<std::string> spellings;
  /// Whether any value is a string. Blank ones do not count, since many writers spell a missing number that way.
  bool has_strings = false;
  bool has_numbers = false;
  bool has_booleans = false;
  bool has_objects = false;
  /// Whether the objects have too many different keys for these to be the fields of a STRUCT.
  bool is_dictionary = false;
  /// The first file that has the key, and the first that has an ambiguous date here.
  const DataFile* first_file = nullptr;
  const DataFile* ambiguous_file = nullptr;
  ColumnProfile profile;
  /// The shape of the elements of arrays. Null unless some value is an array.
  std::unique_ptr<Shape> element;
  std::vector<std::unique_ptr<Shape>> fields;
  /// Indexes into `fields`, by each spelling of a key and by its NameKey.
  std::unordered_map<std::string, size_t> field_indexes;

  /// Throws kInvalidFile for an object with a repeated key, and kLimitExceeded for too many keys or levels.
  void Add(const JsonNode& node, const RecordContext& record, int depth = 0);

 private:
  void AddObject(const JsonNode& node, const RecordContext& record, int depth);
  size_t IndexOf(const std::string& name, const RecordContext& record);

  /// The parent's `objects_` when this key was last seen, by which a key that is repeated in one object is detected.
  int64_t last_seen_ = 0;
  int64_t objects_ = 0;
};

/// Returns the text from which a scalar is read. An exponent gets a sign, since JSON's 12E3 is a number and never a
/// code.
std::string_view ScalarTextOf(const JsonNode& node, std::string& buffer);

}  // namespace mlv::formats
