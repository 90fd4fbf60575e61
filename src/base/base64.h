#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace mlv {

/// Encodes `bytes` as Base64 with padding and without line breaks.
std::string WriteBase64(std::string_view bytes);

/// Decodes like Java's MIME decoder: characters outside the alphabet are skipped, and padding is optional. Returns
/// nothing if the padding is wrong.
std::optional<std::string> ReadBase64(std::string_view text);
/// Decodes like ReadBase64, but refuses surplus padding and any character outside the alphabet except white space.
std::optional<std::string> ReadStrictBase64(std::string_view text);

}  // namespace mlv
