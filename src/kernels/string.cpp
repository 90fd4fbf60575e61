// Cutting, joining and searching text. A kernel that also takes BINARY counts bytes there instead of characters.
#include <fmt/format.h>

#include <limits>

#include "base/cancellation.h"
#include "base/error_code.h"
#include "kernels/characters.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

/// Counts in the units of a call's first argument.
class TextUnits {
 public:
  explicit TextUnits(const KernelCall& call) : are_bytes_(call.arguments[0].Is(TypeId::kBinary)) {}

  int64_t Count(std::string_view text) const { return are_bytes_ ? text.size() : CountCharacters(text); }

  std::string_view First(std::string_view text, int64_t count) const {
    return are_bytes_ ? text.substr(0, std::max<int64_t>(count, 0)) : FirstCharacters(text, count);
  }

  /// Computes SQL's substring. A range that starts before the text is clipped, not shifted.
  std::string_view Part(std::string_view text, int64_t position, int64_t length) const {
    const int64_t start = position < 0 ? Count(text) + position : std::max<int64_t>(position - 1, 0);
    text.remove_prefix(First(text, start).size());
    length += std::min<int64_t>(start, 0);
    return length >= std::ssize(text) ? text : First(text, length);
  }

 private:
  bool are_bytes_;
};

constexpr int64_t kLongestText = std::numeric_limits<int32_t>::max();

void CheckTextSize(int64_t bytes) {
  if (bytes > kLongestText) throw Error(ErrorCode::kInvalidParameter, "a string would be longer than 2 GB");
}

class Substring {
 public:
  explicit Substring(const KernelCall& call) : units_(call) {}

  std::string_view operator()(const Arguments& arguments) const {
    return units_.Part(arguments.Text(0), arguments.Integer(1), arguments.Integer(2));
  }

 private:
  TextUnits units_;
};

std::string_view RightPart(const Arguments& arguments) {
  return LastCharacters(arguments.Text(0), arguments.Integer(1));
}

enum class TextEnd : uint8_t { kStart, kEnd, kBoth };

template <TextEnd Side>
std::string_view TrimSpaces(const Arguments& arguments) {
  std::string_view text = arguments.Text(0);
  while (Side != TextEnd::kEnd && text.starts_with(' ')) text.remove_prefix(1);
  while (Side != TextEnd::kStart && text.ends_with(' ')) text.remove_suffix(1);
  return text;
}

template <TextEnd Side>
std::string_view TrimCharacters(const Arguments& arguments) {
  const auto is_unwanted = [&](std::string_view character) {
    return !character.empty() && arguments.Text(0).find(character) != std::string_view::npos;
  };
  std::string_view text = arguments.Text(1);
  while (Side != TextEnd::kEnd && is_unwanted(FirstCharacters(text, 1))) ConsumeCharacter(text);
  while (Side != TextEnd::kStart && is_unwanted(LastCharacters(text, 1))) {
    text.remove_suffix(LastCharacters(text, 1).size());
  }
  return text;
}

template <TextEnd Side>
KernelBody Trimming(const KernelCall& call) {
  return call.arguments.size() == 1 ? Strict<TrimSpaces<Side>>(call) : Strict<TrimCharacters<Side>>(call);
}

std::string Repeated(std::string_view text, int64_t times) {
  std::string result;
  if (text.empty() || times <= 0) return result;
  CheckTextSize(std::ssize(text) * times);
  result.reserve(text.size() * times);
  for (; times > 0; --times) result += text;
  return result;
}

std::string RepeatText(const Arguments& arguments) { return Repeated(arguments.Text(0), arguments.Integer(1)); }

template <TextEnd Side>
std::string PadText(const Arguments& arguments) {
  const TextUnits units(arguments.call());
  const std::string_view text = arguments.Text(0);
  const std::string_view filler = arguments.Text(2);
  const int64_t missing = arguments.Integer(1) - units.Count(text);
  if (missing <= 0 || filler.empty()) return std::string(units.First(text, arguments.Integer(1)));
  std::string padding = Repeated(filler, missing / units.Count(filler));
  padding += units.First(filler, missing % units.Count(filler));
  return padding.insert(Side == TextEnd::kStart ? padding.size() : 0, text);
}

std::string OverlayText(const Arguments& arguments) {
  const TextUnits units(arguments.call());
  const int64_t start = arguments.Integer(2);
  const int64_t length = arguments.Integer(3) >= 0 ? arguments.Integer(3) : units.Count(arguments.Text(1));
  return std::string(units.Part(arguments.Text(0), 1, WrapIntegral(start - 1, TypeId::kInt)))
      .append(arguments.Text(1))
      .append(units.Part(arguments.Text(0), WrapIntegral(start + length, TypeId::kInt), kLongestText));
}

std::optional<std::string> JoinWithSeparator(const Arguments& arguments) {
  if (arguments.IsNull(0)) return std::nullopt;
  std::string text;
  std::string_view separator;
  const auto add = [&](std::string_view part) {
    text.append(separator).append(part);
    separator = arguments.Text(0);
  };
  for (size_t index = 1; index < arguments.size(); ++index) {
    if (arguments.IsNull(index)) continue;
    if (!arguments.type(index).Is(TypeId::kArray)) {
      add(arguments.Text(index));
      continue;
    }
    const Value array = arguments.Get(index);
    for (const Value& element : array.items()) {
      if (!element.is_null()) add(element.text());
    }
  }
  return text;
}

std::optional<int64_t> LocatePart(const Arguments& arguments) {
  if (arguments.IsNull(2)) return 0;
  if (arguments.IsNull(0) || arguments.IsNull(1)) return std::nullopt;
  if (arguments.Integer(2) < 1) return 0;
  if (arguments.Text(0).empty()) return 1;
  const std::string_view text = arguments.Text(1);
  const size_t found = text.find(arguments.Text(0), FirstCharacters(text, arguments.Integer(2) - 1).size());
  return found == std::string_view::npos ? 0 : CountCharacters(text.substr(0, found)) + 1;
}

bool ContainsBytes(const Arguments& arguments) {
  return arguments.Text(0).find(arguments.Text(1)) != std::string_view::npos;
}

std::string TranslateCharacters(const Arguments& arguments) {
  const std::u32string from = ToCodePoints(arguments.Text(1));
  const std::u32string to = ToCodePoints(arguments.Text(2));
  std::string result;
  for (const char32_t character : ToCodePoints(arguments.Text(0))) {
    ThrowIfCancelled();
    const size_t place = from.find(character);
    if (place == std::u32string::npos) {
      AppendUtf8(result, character);
    } else if (place < to.size() && to[place] != 0) {
      AppendUtf8(result, to[place]);
    }
  }
  return result;
}

std::string ReverseCharacters(const Arguments& arguments) {
  std::string result;
  for (std::string_view text = arguments.Text(0); !text.empty();) {
    const std::string_view last = LastCharacters(text, 1);
    result += last;
    text.remove_suffix(last.size());
  }
  return result;
}

std::string_view NumberedPart(const Arguments& arguments) {
  std::string_view text = arguments.Text(0);
  const std::string_view delimiter = arguments.Text(1);
  const int64_t number = arguments.Integer(2);
  if (number == 0)
    throw Error(ErrorCode::kInvalidParameter, "`split_part` counts parts from 1 or -1, and has no part 0");
  std::vector<std::string_view> parts;
  for (size_t end = text.find(delimiter); !delimiter.empty() && end != std::string_view::npos;
       end = text.find(delimiter)) {
    if (std::ssize(parts) + 1 == number) return text.substr(0, end);
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + delimiter.size());
  }
  parts.push_back(text);
  if (std::abs(number) > std::ssize(parts)) return "";
  return parts[number > 0 ? number - 1 : std::ssize(parts) + number];
}

/// Computes substring_index. Occurrences of the delimiter may overlap.
std::string_view PartUpToDelimiter(const Arguments& arguments) {
  const std::string_view text = arguments.Text(0);
  const std::string_view delimiter = arguments.Text(1);
  const int64_t count = arguments.Integer(2);
  if (delimiter.empty() || count == 0) return "";
  size_t found = count > 0 ? text.find(delimiter) : text.rfind(delimiter);
  for (int64_t left = std::abs(count) - 1; left > 0 && found != std::string_view::npos; --left) {
    if (count < 0 && found == 0) return text;
    found = count > 0 ? text.find(delimiter, found + 1) : text.rfind(delimiter, found - 1);
  }
  if (found == std::string_view::npos) return text;
  return count > 0 ? text.substr(0, found) : text.substr(found + delimiter.size());
}

int64_t FindInSet(const Arguments& arguments) {
  const std::vector<std::string_view> words = Split(arguments.Text(1), ',');
  const auto found = std::ranges::find(words, arguments.Text(0));
  return found == words.end() ? 0 : found - words.begin() + 1;
}

std::optional<std::string_view> NumberedChoice(const Arguments& arguments) {
  if (arguments.IsNull(0)) return std::nullopt;
  const int64_t number = arguments.Integer(0);
  if (number < 1 || number >= std::ssize(arguments)) {
    return arguments.call().Refuse(ErrorCode::kInvalidArrayIndex, fmt::format("`elt` has no choice {}", number));
  }
  return arguments.IsNull(number) ? std::nullopt : std::optional(arguments.Text(number));
}

std::string CharacterOfByte(const Arguments& arguments) {
  std::string text;
  if (arguments.Integer(0) >= 0) AppendUtf8(text, arguments.Integer(0) % 256);
  return text;
}

constexpr Kernel kStringKernels[] = {
    {"substring", StrictObject<Substring>, Raises::kNever},
    {"right", Strict<RightPart>, Raises::kNever},
    {"trim", Trimming<TextEnd::kBoth>, Raises::kNever},
    {"ltrim", Trimming<TextEnd::kStart>, Raises::kNever},
    {"rtrim", Trimming<TextEnd::kEnd>, Raises::kNever},
    {"repeat", Strict<RepeatText>},
    {"lpad", Strict<PadText<TextEnd::kStart>>},
    {"rpad", Strict<PadText<TextEnd::kEnd>>},
    {"overlay", Strict<OverlayText>},
    {"concat_ws", Lenient<JoinWithSeparator>, Raises::kNever},
    {"locate", Lenient<LocatePart>, Raises::kNever},
    {"contains_bytes", Strict<ContainsBytes>},
    {"translate", Strict<TranslateCharacters>, Raises::kNever},
    {"reverse", Strict<ReverseCharacters>, Raises::kNever},
    {"split_part", Strict<NumberedPart>, Raises::kForLaterArguments},
    {"substring_index", Strict<PartUpToDelimiter>, Raises::kNever},
    {"find_in_set", Strict<FindInSet>},
    {"elt", Lenient<NumberedChoice>},
    {"chr", Strict<CharacterOfByte>},
};

}  // namespace

KernelTable StringKernels() { return kStringKernels; }

}  // namespace mlv::kernels
