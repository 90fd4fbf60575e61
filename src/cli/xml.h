#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace mlv::cli {

/// A piece of XML. It is built only from patterns that are known at compile time, so no text can get in unescaped.
class Xml {
 public:
  Xml() = default;

  /// Puts `parts` in the braces of `pattern`: markup as it is, a number in digits, and text escaped, so that it is
  /// safe between tags and in an attribute in double quotes.
  template <typename... Parts>
  explicit Xml(fmt::format_string<std::conditional_t<true, std::string, Parts>...> pattern, const Parts&... parts)
      : markup_(fmt::format(pattern, Render(parts)...)) {}

  Xml& operator+=(const Xml& more) {
    markup_ += more.markup_;
    return *this;
  }

  const std::string& markup() const { return markup_; }

 private:
  static std::string Render(const Xml& xml) { return xml.markup_; }
  static std::string Render(int64_t number) { return std::to_string(number); }
  static std::string Render(std::string_view text);

  std::string markup_;
};

}  // namespace mlv::cli
