#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kernels/rows.h"

namespace mlv::kernels {

/// Caches the result of `Read` for the latest text, since a pattern, unit or zone seldom changes from row to row.
template <auto Read>
class LastRead {
 public:
  const auto& operator()(std::string_view text) {
    if (!value_ || text != text_) {
      value_.emplace(Read(text));
      text_ = text;
    }
    return *value_;
  }

 private:
  std::string text_;
  std::optional<decltype(Read(std::string_view()))> value_;
};

/// A row object that calls `Function` with the arguments and with what `Read` makes of the text argument `Index`.
template <size_t Index, auto Read, auto Function>
class WithParsedArgument {
 public:
  auto operator()(const Arguments& arguments) { return Function(arguments, parsed_(arguments.Text(Index))); }

 private:
  LastRead<Read> parsed_;
};

/// Makes a strict kernel that parses one argument, such as a pattern, only when it differs from the previous row's.
template <size_t Index, auto Read, auto Function>
KernelBody StrictWithParsed(const KernelCall& call) {
  return StrictObject<WithParsedArgument<Index, Read, Function>>(call);
}

}  // namespace mlv::kernels
