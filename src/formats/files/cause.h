#pragma once

#include <string>
#include <string_view>
#include <utility>

namespace mlv::formats {

/// Why a file is refused, in two forms: as the terminal shows it, and without the file's values, as the ledger keeps
/// it. A string literal cannot quote the file. Any other text is assumed to, unless a function below makes it.
struct Cause {
  // NOLINTBEGIN(google-explicit-constructor): a plain text is the usual way to give a cause.
  Cause(const char* literal) : text(literal), without_values(literal) {}
  Cause(std::string any) : text(std::move(any)) {}
  Cause(std::string_view any) : text(any) {}
  // NOLINTEND(google-explicit-constructor)

  /// Makes a cause from a text that has only names, types and counts.
  static Cause WithoutValues(const std::string& text) { return text.c_str(); }

  /// Makes a cause that ends in a value: `start`, followed by `value` or, where values are withheld, by `stand_in`.
  static Cause EndingIn(const std::string& start, const std::string& value, const char* stand_in) {
    Cause cause(start + value);
    cause.without_values = start + stand_in;
    return cause;
  }

  std::string text;
  std::string without_values = "its content is malformed or ambiguous";
};

}  // namespace mlv::formats
