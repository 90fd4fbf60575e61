#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <utility>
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

class JsonFeed final : public TextFeed {
 public:
  using TextFeed::TextFeed;

  /// `root` is a struct of the columns. `in_array` says, by file and start, which pieces start within an array.
  void SetTargets(JsonTarget root, std::map<std::pair<size_t, size_t>, bool> in_array) {
    root_ = std::move(root);
    in_array_ = std::move(in_array);
  }

 private:
  class Cursor;
  std::unique_ptr<RowCursor> OpenCursor(const FileBytes& bytes, const Piece& piece) const override;

  JsonTarget root_;
  std::map<std::pair<size_t, size_t>, bool> in_array_;
};

}  // namespace mlv::formats
