#include "server/console.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "server/console_assets.h"
#include "server/replies.h"

namespace mlv::server {
namespace {

std::string ContentTypeOf(std::string_view path) {
  constexpr std::array<std::pair<std::string_view, const char*>, 8> kTypes{{{".html", "text/html; charset=utf-8"},
                                                                            {".js", "text/javascript; charset=utf-8"},
                                                                            {".css", "text/css; charset=utf-8"},
                                                                            {".txt", "text/plain; charset=utf-8"},
                                                                            {".svg", "image/svg+xml"},
                                                                            {".png", "image/png"},
                                                                            {".ico", "image/x-icon"},
                                                                            {".woff2", "font/woff2"}}};
  const auto* found = std::ranges::find_if(kTypes, [&](const auto& type) { return path.ends_with(type.first); });
  return found == kTypes.end() ? "application/octet-stream" : found->second;
}

const Asset* FindAsset(std::string_view path) {
  const std::span<const Asset> assets = ConsoleAssets();
  const auto found = std::ranges::find(assets, path, &Asset::path);
  return found == assets.end() ? nullptr : &*found;
}

}  // namespace

Response ConsoleFile(const Request& request) {
  const std::string path = fmt::format("/{}", fmt::join(request.path, "/"));
  // Assets have a content hash in their names. If index.html stood in for a missing one, it would be cached for ever.
  const bool is_immutable = path.starts_with("/assets/");
  const Asset* asset = FindAsset(path);
  if (asset == nullptr && !is_immutable) asset = FindAsset("/index.html");
  if (asset == nullptr) throw Refusal(404, "MLV_ROUTE_NOT_FOUND", "the console has no such file");
  return {.body = std::string(asset->bytes),
          .content_type = ContentTypeOf(asset->path),
          .headers = {{"Cache-Control", is_immutable ? "public, max-age=31536000, immutable" : "no-cache"}}};
}

}  // namespace mlv::server
