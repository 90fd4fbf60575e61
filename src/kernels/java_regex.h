#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/kernel.h"

namespace mlv::kernels {

/// A Java regular expression, and its search through one text.
class JavaRegex {
 public:
  /// Starts a search. Each thread keeps its recent patterns compiled, so the result is valid until its next call.
  static JavaRegex& Search(std::string_view pattern, std::string_view text);

  explicit JavaRegex(std::string_view pattern);
  ~JavaRegex();

  /// Moves to the next match, if there is one. Throws kCancelled as soon as the query is cancelled.
  bool Find();
  int group_count() const;
  /// Negative when no group has the name.
  int GroupNumber(std::string_view name) const;

  /// A view of the text. Empty for a group that took no part in the match.
  std::string_view Group(int number) const;
  /// The match's byte offsets.
  size_t start() const;
  size_t end() const;
  /// Java's offset, which counts UTF-16 units.
  int64_t utf16_start() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Spark's `split`. A limit that is not positive means none.
std::vector<std::string_view> SplitByRegex(std::string_view text, std::string_view pattern, int64_t limit);

}  // namespace mlv::kernels
