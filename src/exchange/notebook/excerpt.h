#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace mlv::exchange {

/// Text that was cut out of a file or a cell, and knows where each of its bytes was written.
class Excerpt {
 public:
  /// Makes an excerpt of a whole text. `name` is what errors call the text.
  Excerpt(std::string name, std::string text);

  const std::string& text() const { return text_; }
  const std::string& name() const { return source_->name; }

  /// Returns a substring. With a length of 0, it is an empty excerpt at that position, to which more can be appended.
  Excerpt Part(size_t offset, size_t length = std::string::npos) const;
  /// Appends an excerpt of the same source text.
  void Append(const Excerpt& more);
  /// Appends replacement text, such as the character for an escape, and attributes it to `offset` in `from`.
  void AppendFor(std::string_view text, const Excerpt& from, size_t offset);

  /// Returns where the byte at `offset` was written, as in "sales.py, line 12".
  std::string PlaceOf(size_t offset = 0) const;
  /// Maps an error's position in this excerpt to its line and column in the source text.
  Error Locate(const Error& error) const;

 private:
  struct Source {
    std::string name;
    std::string text;
  };

  Excerpt() = default;
  size_t OriginOf(size_t offset) const;

  std::shared_ptr<const Source> source_;
  std::string text_;
  std::vector<size_t> origins_;
  size_t start_ = 0;  // The offset in the source text, which an empty excerpt has no origins to tell.
};

}  // namespace mlv::exchange
