#pragma once

#include <optional>
#include <string>
#include <string_view>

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

}  // namespace mlv::kernels
