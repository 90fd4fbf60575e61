#include "base/text_file.h"

#include <fmt/format.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <memory>
#include <system_error>

#include "base/error_code.h"
#include "base/text.h"

namespace mlv {
namespace {

[[noreturn]] void ThrowUnreadable(std::string_view name) {
  const int cause = errno;
  throw Error(cause == ENOENT ? ErrorCode::kPathNotFound : ErrorCode::kStorage,
              fmt::format("cannot read {}: {}", name, std::generic_category().message(cause)));
}

std::string ReadToEnd(std::FILE* stream, std::string_view name) {
  std::string bytes;
  std::array<char, 1U << 16U> buffer{};
  while (const size_t size = std::fread(buffer.data(), 1, buffer.size(), stream)) bytes.append(buffer.data(), size);
  if (std::ferror(stream) != 0) ThrowUnreadable(name);
  return bytes;
}

// Windows tools write byte order marks, and some write UTF-16.
std::string WithoutByteOrderMark(std::string bytes) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  std::string text;
  return icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()), "UTF-16").toUTF8String(text);
}

}  // namespace

std::string WithLineFeeds(std::string_view text) {
  std::string result;
  for (size_t index = 0; index < text.size(); ++index) {
    if (!text.substr(index).starts_with("\r\n")) result += text[index] == '\r' ? '\n' : text[index];
  }
  return result;
}

std::string ReadTextFile(const std::string& path, std::string_view name) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) ThrowUnreadable(name);
  return ReadText(file.get(), name);
}

std::string ReadText(std::FILE* stream, std::string_view name) {
  std::string text = WithLineFeeds(WithoutByteOrderMark(ReadToEnd(stream, name)));
  RequireUtf8(text, name);
  return text;
}

// Text in another encoding would be stored in strings, and compared with them, as other characters.
void RequireUtf8(std::string_view text, std::string_view name) {
  const std::string valid = ToValidUtf8(text);
  if (valid == text) return;
  const auto line = std::count(text.begin(), std::ranges::mismatch(text, valid).in1, '\n') + 1;
  throw Error({.code = ErrorCode::kInvalidFile,
               .message = fmt::format("{}, line {}: the text is not UTF-8", name, line),
               .hint = "Save it as UTF-8; it may be in Windows-1252."});
}

}  // namespace mlv
