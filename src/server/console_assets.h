#pragma once

#include <span>
#include <string_view>

namespace mlv::server {

struct Asset {
  /// The path in a URL, such as "/index.html".
  std::string_view path;
  std::string_view bytes;
};

/// The web console's files. The build generates this function.
std::span<const Asset> ConsoleAssets();

}  // namespace mlv::server
