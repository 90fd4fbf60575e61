#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mlv {

/// Padded, on one line.
std::string WriteBase64(std::string_view bytes);

/// As Java's MIME decoder, which skips foreign characters and needs no padding, but refuses wrong padding.
std::optional<std::string> ReadBase64(std::string_view text);
/// Allows only blanks beside the digits, and no spare padding.
std::optional<std::string> ReadStrictBase64(std::string_view text);

}  // namespace mlv
