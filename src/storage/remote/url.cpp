#include "storage/remote/url.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <vector>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv::storage {
namespace {

constexpr std::string_view kSchemeEnd = "://";

[[noreturn]] void RefuseUrl(std::string_view url, std::string_view cause) {
  throw Error(
      {.code = ErrorCode::kUnsupported,
       .message = fmt::format("the URL {} {}", ToValidUtf8(url), cause),
       .hint = "Write s3://BUCKET/PATH, abfss://CONTAINER@ACCOUNT.dfs.core.windows.net/PATH, az://CONTAINER/PATH, or "
               "abfss://WORKSPACE@onelake.dfs.fabric.microsoft.com/ITEM.Lakehouse."});
}

// A table's log may name any URL, and the token that goes with the request opens every account of its owner.
bool IsHostOfAzure(std::string_view host) {
  constexpr std::array<std::string_view, 5> kDomains{".core.windows.net", ".core.usgovcloudapi.net",
                                                     ".storage.azure.net", ".core.chinacloudapi.cn",
                                                     ".fabric.microsoft.com"};
  std::vector<std::string_view> labels = Split(host, '.');
  // A DNS zone, or a workspace's private link, has a further label such as `z12`.
  if (labels.size() == 6 && labels[1].starts_with('z')) labels.erase(labels.begin() + 1);
  const auto is_domain = [&](std::string_view domain) { return host.ends_with(domain); };
  return labels.size() == 5 && (labels[1] == "dfs" || labels[1] == "blob") &&
         std::ranges::any_of(kDomains, is_domain) &&
         host.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789.-") == std::string_view::npos;
}

Url InAzure(std::string_view text, std::string container, std::string host) {
  if (!IsHostOfAzure(host)) RefuseUrl(text, "has a host that is neither Azure Storage's nor OneLake's");
  // The Blob and DFS endpoints serve the same files, so both get the same root.
  if (const size_t blob = host.find(".blob."); blob != std::string::npos) host.replace(blob, 6, ".dfs.");
  std::string root = fmt::format("abfss://{}@{}", container, host);
  return {.cloud = Cloud::kAzure, .bucket = {std::move(container), std::move(host)}, .root = std::move(root)};
}

void RefuseSecretInUrl(std::string_view url) {
  const std::string_view rest = url.substr(url.find(kSchemeEnd) + kSchemeEnd.size());
  const size_t at = rest.find('@');
  // A secret key of AWS may have slashes in it.
  const bool has_password = at != std::string_view::npos && rest.find(':') < std::min(at, rest.find('/'));
  const bool has_query = rest.find('=', std::min(rest.find('?'), rest.size())) != std::string_view::npos;
  if (!has_password && !has_query) return;
  throw Error({.code = ErrorCode::kUsage,
               .message = "a URL must not hold a password or a query, since it is stored and shown",
               .hint = "Give credentials in the environment, such as AWS_PROFILE or AZURE_STORAGE_SAS_TOKEN."});
}

}  // namespace

bool IsUrl(std::string_view location) {
  const size_t end = location.find(kSchemeEnd);
  return end != std::string_view::npos && location.find('/') > end;
}

Url ParseUrl(std::string_view text) {
  RefuseSecretInUrl(text);
  const std::string scheme = ToLower(text.substr(0, text.find(kSchemeEnd)));
  std::string rest(text.substr(scheme.size() + kSchemeEnd.size()));
  if (scheme == "https") rest = DecodePercents(rest);
  std::vector<std::string_view> parts = Split(rest, '/');
  const std::string authority(parts.front());
  parts.erase(parts.begin());
  std::erase_if(parts, [](std::string_view part) { return part.empty() || part == "."; });
  if (std::ranges::count(parts, "..") > 0) RefuseUrl(text, "has '..' in it");

  Url url;
  const size_t at = authority.rfind('@');
  if (scheme == "s3" || scheme == "s3a") {
    url = {.cloud = Cloud::kS3, .bucket = {.name = authority}, .root = "s3://" + authority};
  } else if (scheme != "az" && scheme != "abfs" && scheme != "abfss" && scheme != "https") {
    RefuseUrl(text, fmt::format("starts with {}://, which is not supported", scheme));
  } else if (scheme == "https") {
    url = InAzure(text, parts.empty() ? "" : std::string(parts.front()), ToLower(authority));
    if (!parts.empty()) parts.erase(parts.begin());
  } else if (at != std::string::npos) {
    url = InAzure(text, DecodePercents(authority.substr(0, at)), ToLower(authority.substr(at + 1)));
  } else {
    url = {.cloud = Cloud::kAzure, .bucket = {.name = authority}, .root = "az://" + authority};
  }
  if (url.bucket.name.empty() || url.bucket.name.find_first_of("/@:") != std::string::npos)
    RefuseUrl(text, "names no bucket, container or workspace");
  url.key = fmt::to_string(fmt::join(parts, "/"));
  return url;
}

std::string DecodePercents(std::string_view text) {
  if (text.find('%') == std::string_view::npos) return std::string(text);
  std::string decoded;
  decoded.reserve(text.size());
  for (size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    if (text[i] == '%' && i + 2 < text.size() &&
        std::from_chars(&text[i + 1], &text[i + 1] + 2, byte, 16).ptr == &text[i + 1] + 2) {
      decoded += static_cast<char>(byte);
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

std::string EncodePercents(std::string_view text, std::string_view also_kept) {
  std::string encoded;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if ((byte < 0x80 && std::isalnum(byte) != 0) || also_kept.find(character) != std::string_view::npos) {
      encoded += character;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace mlv::storage
