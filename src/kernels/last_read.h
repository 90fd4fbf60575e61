#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mlv::kernels {

/// Keeps what `Read` made of the last text, since a pattern, unit or zone seldom changes from one row to the next.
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
