#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "exchange/notebook/excerpt.h"

// As much of Python's grammar as it takes to find its statements and to read its strings.
namespace mlv::exchange {

struct PythonToken {
  /// A word, a whole string with its prefix and quotes, or one other character.
  std::string_view text;
  size_t offset = 0;
  bool is_string = false;
};

/// A logical line, which continues over line breaks inside brackets and strings, and after a backslash. An IPython
/// line, such as `%run x`, is one token.
struct PythonLine {
  size_t indent = 0;
  std::vector<PythonToken> tokens;
};

/// Whether the byte can be part of a name, a keyword or a number.
bool IsPythonWordByte(char byte);

/// Splits code into its non-empty logical lines, whose tokens point into `code`. Returns nothing if a string or a
/// bracket is never closed.
std::optional<std::vector<PythonLine>> SplitPython(std::string_view code);

/// Returns the value of a string token of `code`, or nothing for bytes, an f-string with fields, or a faulty escape.
std::optional<Excerpt> ValueOfPythonString(const Excerpt& code, const PythonToken& token);

}  // namespace mlv::exchange
