// URLs as java.net reads them: by RFC 2396, which is stricter than browsers are.
#include <arpa/inet.h>
#include <fmt/format.h>
#include <unicode/uchar.h>

#include "base/error_code.h"
#include "base/scanning.h"
#include "base/value_text.h"
#include "kernels/characters.h"
#include "kernels/java_regex.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

using UrlPart = std::optional<std::string_view>;

struct Url {
  UrlPart scheme;
  UrlPart authority;
  UrlPart user;
  UrlPart host;
  UrlPart path;
  UrlPart query;
  UrlPart fragment;
};

bool IsAlphanumericOr(char byte, std::string_view marks) {
  return DigitValue(byte) < 36 || marks.find(byte) != std::string_view::npos;
}

bool IsMadeOf(std::string_view text, std::string_view marks) {
  return std::ranges::all_of(text, [&](char byte) { return IsAlphanumericOr(byte, marks); });
}

bool StartsWithEscape(std::string_view text) {
  return text.size() >= 3 && text[0] == '%' && DigitValue(text[1]) < 16 && DigitValue(text[2]) < 16;
}

/// Whether the part holds only unreserved characters, escapes, visible characters outside ASCII and these marks.
bool IsValidUrlPart(UrlPart part, std::string_view marks) {
  for (std::string_view rest = part.value_or(""); !rest.empty();) {
    const bool is_plain =
        IsAlphanumericOr(rest[0], "_-!.~'()*;:&=+$,") || IsAlphanumericOr(rest[0], marks) || StartsWithEscape(rest);
    const auto character = static_cast<UChar32>(ConsumeCodePoint(rest));
    if (!is_plain && (character <= 0x9F || u_isJavaSpaceChar(character) != 0)) return false;
  }
  return true;
}

/// Removes the first `separator` and what follows it, and gives the latter.
UrlPart CutAfter(std::string_view& text, char separator) {
  const size_t found = text.find(separator);
  if (found == std::string_view::npos) return std::nullopt;
  return std::exchange(text, text.substr(0, found)).substr(found + 1);
}

bool IsNumberUpTo(std::string_view text, int64_t largest) {
  return std::ranges::all_of(text, IsDigit) && ParseInteger(text).value_or(INT64_MAX) <= largest;
}

bool IsHostName(std::string_view host) {
  if (host.starts_with('[') && host.ends_with(']')) {
    in6_addr address{};
    return inet_pton(AF_INET6, std::string(host.substr(1, host.find_first_of("%]") - 1)).c_str(), &address) == 1;
  }
  std::vector<std::string_view> labels = Split(host, '.');
  if (labels.size() == 4 &&
      std::ranges::all_of(labels, [](std::string_view label) { return IsNumberUpTo(label, 255); }))
    return true;
  if (host.ends_with('.')) labels.pop_back();
  const auto is_label = [](std::string_view label) {
    return !label.empty() && label.front() != '-' && label.back() != '-' && IsMadeOf(label, "-");
  };
  return std::ranges::all_of(labels, is_label) && (labels.size() == 1 || IsAsciiLetter(labels.back()[0]));
}

/// An authority that is not `user@host:port` may still be valid, but then has neither a user nor a host.
bool ReadAuthority(std::string_view authority, Url& url) {
  url.authority = authority;
  const size_t at = authority.find('@');
  const UrlPart user = at == std::string_view::npos ? UrlPart() : authority.substr(0, at);
  const std::string_view server = authority.substr(at + 1);
  const std::string_view host = server.substr(0, server.find(':', server.starts_with('[') ? server.find(']') : 0));
  const std::string_view port = server.substr(std::min(host.size() + 1, server.size()));
  if (!IsValidUrlPart(user, "") || !IsHostName(host) || !(port.empty() || IsNumberUpTo(port, INT32_MAX)))
    return IsValidUrlPart(authority, "@");
  url.user = user;
  url.host = host;
  return true;
}

std::optional<Url> ReadUrl(std::string_view text) {
  constexpr std::string_view kReserved = "/?@[]";
  Url url{.fragment = CutAfter(text, '#')};
  if (!IsValidUrlPart(url.fragment, kReserved)) return std::nullopt;
  if (const size_t colon = text.find(':'); colon < text.find_first_of("/?")) {
    url.scheme = text.substr(0, colon);
    if (!IsAsciiLetter(text[0]) || !IsMadeOf(*url.scheme, "+-.")) return std::nullopt;
    text.remove_prefix(colon + 1);
    // As in mailto:, what follows has no parts.
    if (!text.starts_with('/'))
      return !text.empty() && IsValidUrlPart(text, kReserved) ? std::optional(url) : std::nullopt;
  }
  url.query = CutAfter(text, '?');
  if (ConsumePrefix(text, "//")) {
    const std::string_view authority = text.substr(0, text.find('/'));
    if (text.empty() && !url.query && !url.fragment) return std::nullopt;
    if (!authority.empty() && !ReadAuthority(authority, url)) return std::nullopt;
    text.remove_prefix(authority.size());
  }
  url.path = text;
  return IsValidUrlPart(url.path, "/@") && IsValidUrlPart(url.query, kReserved) ? std::optional(url) : std::nullopt;
}

UrlPart NamedUrlPart(const Url& url, std::string_view name) {
  if (name == "PROTOCOL") return url.scheme;
  if (name == "AUTHORITY") return url.authority;
  if (name == "USERINFO") return url.user;
  if (name == "HOST") return url.host;
  if (name == "FILE" && url.query) return std::string_view(url.path->begin(), url.query->end());
  if (name == "PATH" || name == "FILE") return url.path;
  if (name == "QUERY") return url.query;
  return name == "REF" ? url.fragment : std::nullopt;
}

UrlPart ExtractUrlPart(const Arguments& arguments) {
  const bool has_key = arguments.size() > 2;
  if (has_key && arguments.Text(1) != "QUERY") return std::nullopt;
  const std::optional<Url> url = ReadUrl(arguments.Text(0));
  if (!url)
    return arguments.call().Refuse(ErrorCode::kInvalidParameter,
                                   QuoteString(arguments.Text(0)) + " is not a valid URL");
  const UrlPart part = NamedUrlPart(*url, arguments.Text(1));
  if (!has_key || !part) return part;
  // In Spark too, the key is a regular expression.
  JavaRegex& regex = JavaRegex::Search(fmt::format("(&|^){}=([^&]*)", arguments.Text(2)), *part);
  return regex.Find() ? UrlPart(regex.Group(2)) : std::nullopt;
}

std::string EncodeForForm(const Arguments& arguments) {
  std::string text;
  for (const char byte : arguments.Text(0)) {
    if (IsAlphanumericOr(byte, ".-*_ ")) {
      text += byte == ' ' ? '+' : byte;
    } else {
      text += fmt::format("%{:02X}", static_cast<uint8_t>(byte));
    }
  }
  return text;
}

std::optional<std::string> DecodeFromForm(const Arguments& arguments) {
  std::string bytes;
  for (std::string_view rest = arguments.Text(0); !rest.empty(); rest.remove_prefix(1)) {
    if (StartsWithEscape(rest)) {
      bytes += static_cast<char>((16 * DigitValue(rest[1])) + DigitValue(rest[2]));
      rest.remove_prefix(2);
    } else if (rest[0] != '%') {
      bytes += rest[0] == '+' ? ' ' : rest[0];
    } else if (arguments.call().mode == CastMode::kTry) {
      return std::nullopt;
    } else {
      throw Error({.code = ErrorCode::kInvalidParameter,
                   .message = QuoteString(arguments.Text(0)) + " has a % without two hexadecimal digits",
                   .hint = "try_url_decode gives NULL instead."});
    }
  }
  return ToValidUtf8(bytes);
}

constexpr Kernel kUrlKernels[] = {
    {"parse_url", Strict<ExtractUrlPart>},      {"try_parse_url", Strict<ExtractUrlPart>},
    {"url_encode", Strict<EncodeForForm>},      {"url_decode", Strict<DecodeFromForm>},
    {"try_url_decode", Strict<DecodeFromForm>},
};

}  // namespace

KernelTable UrlKernels() { return kUrlKernels; }

}  // namespace mlv::kernels
