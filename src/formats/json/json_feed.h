#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "formats/json/record_reader.h"
#include "formats/text_feed.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {

/// How the values at one place in the records become values of a type.
struct JsonTarget {
  /// The path that messages show, such as "address.city".
  std::string name;
  DataType type;
  Spelling spelling;
  /// A target for each of the type's fields.
  std::vector<JsonTarget> children;
  /// Indexes into `children`, by each spelling of a key that the files have.
  std::unordered_map<std::string, size_t> child_indexes;
};

/// `root` is a struct of the input's columns.
CursorFactory MakeJsonCursorFactory(JsonTarget root);

}  // namespace mlv::formats
