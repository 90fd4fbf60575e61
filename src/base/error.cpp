#include "base/error.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "base/error_code.h"
#include "base/row_values.h"
#include "base/text.h"

namespace mlv {
namespace {

#define MLV_NAME(enumerator, name) std::string_view(name),
constexpr std::array kErrorCodeNames = {MLV_ERROR_CODES(MLV_NAME)};
#undef MLV_NAME

constexpr size_t kExcerptWidth = 110;
constexpr size_t kExcerptLead = 50;

/// The source line and a marker under it. A long line is cut to the part around the marker.
std::string DrawExcerpt(const Location& location) {
  const size_t length = CountCharacters(location.source_line);
  const size_t skipped = length > kExcerptWidth && location.column > kExcerptLead ? location.column - kExcerptLead : 0;
  std::string line = skipped > 0 ? "..." : "";
  const size_t indent = line.size() + location.column - 1 - skipped;
  size_t seen = 0;
  for (const char byte : location.source_line) {
    if (!IsUtf8Continuation(byte)) ++seen;
    if (seen > skipped && seen <= skipped + kExcerptWidth) line += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
  }
  if (length > skipped + kExcerptWidth) line += "...";
  const size_t room = indent < kExcerptWidth ? kExcerptWidth - indent : 1;
  return fmt::format("    {}\n    {}{}", line, std::string(indent, ' '),
                     std::string(std::clamp<size_t>(location.width, 1, room), '^'));
}

}  // namespace

std::string_view ErrorCodeName(ErrorCode code) { return kErrorCodeNames.at(static_cast<size_t>(code)); }

std::optional<ErrorCode> FindErrorCode(std::string_view name) {
  const auto* found = std::ranges::find(kErrorCodeNames, name);
  if (found == kErrorCodeNames.end()) return std::nullopt;
  return static_cast<ErrorCode>(found - kErrorCodeNames.begin());
}

Error::Error(ErrorDetails details)
    : details_(std::move(details)),
      summary_(fmt::format("[{}] {}", ErrorCodeName(details_.code), MessageWithoutValues())) {}

Error::Error(ErrorCode code, std::string message) : Error({.code = code, .message = std::move(message)}) {}

std::string Error::MessageWithoutValues() const {
  if (!details_.without_values.empty()) return WithoutPartitionValues(details_.without_values);
  return MayQuoteValues(code()) ? DescribeWithoutValues(code()) : WithoutPartitionValues(message());
}

std::string Error::Headline() const { return fmt::format("[{}] {}", ErrorCodeName(code()), message()); }

void Error::PointAt(Position position) {
  if (!details_.position) details_.position = position;
}

void Error::Locate(std::string_view text, std::string_view origin) {
  if (details_.location) {
    if (details_.location->origin.empty()) details_.location->origin = origin;
    return;
  }
  if (!details_.position) return;
  const size_t offset = std::min(details_.position->offset, text.size());
  const std::string_view before = text.substr(0, offset);
  const size_t line_start = before.rfind('\n') + 1;  // npos + 1 is 0.
  const size_t line_end = std::min(text.find_first_of("\r\n", offset), text.size());
  details_.location = Location{
      .origin = std::string(origin),
      .line = static_cast<size_t>(std::ranges::count(before, '\n')) + 1,
      .column = CountCharacters(before.substr(line_start)) + 1,
      .width = CountCharacters(text.substr(offset, std::min(details_.position->length, line_end - offset))),
      .source_line = ToValidUtf8(text.substr(line_start, line_end - line_start)),
  };
}

std::string Error::Describe() const {
  std::string text = Headline();
  if (const auto& location = details_.location) {
    text += fmt::format("\n  at {}{}line {}, column {}:\n{}", location->origin, location->origin.empty() ? "" : ", ",
                        location->line, location->column, DrawExcerpt(*location));
  }
  if (!details_.hint.empty()) text += "\n  hint: " + details_.hint;
  return text;
}

Error ErrorWithoutValues(ErrorCode code, const std::string& message, std::string hint) {
  return Error({.code = code, .message = message, .hint = std::move(hint), .without_values = message});
}

Error InternalError(std::string_view message) {
  return Error({.code = ErrorCode::kInternal,
                .message = std::string(message),
                .hint = "This is a fault in LakeViews. Please report it, with the statement that caused it."});
}

Error CurrentError() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::kOutOfMemory, "there is not enough memory"};
  } catch (const std::exception& fault) {
    return {ErrorCode::kInternal, fault.what()};
  }
}

void ThrowUnsupported(std::string_view feature, std::optional<Position> position) {
  throw Error(
      {.code = ErrorCode::kUnsupported, .message = fmt::format("{} is not supported", feature), .position = position});
}

}  // namespace mlv
