#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace mlv::kernels {

/// A Java regular expression, and its search through one text.
class JavaRegex {
 public:
  /// Starts a search of `text`. Each thread caches its compiled patterns, so the result is valid until the thread's
  /// next call.
  static JavaRegex& Search(std::string_view pattern, std::string_view text);

  explicit JavaRegex(std::string_view pattern);
  ~JavaRegex();

  /// Moves to the next match, if there is one. Throws kCancelled as soon as the query is cancelled.
  bool Find();
  int group_count() const;
  /// Returns the number of a named group, or a negative number if no group has the name.
  int GroupNumber(std::string_view name) const;

  /// Returns the part of the text that a group matched. It is empty if the group took no part in the match.
  std::string_view Group(int number) const;
  /// The match's byte offsets.
  size_t start() const;
  size_t end() const;
  /// The match's start as Java counts it, in UTF-16 units.
  int64_t utf16_start() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Splits the text as Spark's `split` does. A `limit` that is not positive means no limit.
std::vector<std::string_view> SplitByRegex(std::string_view text, std::string_view pattern, int64_t limit);

}  // namespace mlv::kernels
