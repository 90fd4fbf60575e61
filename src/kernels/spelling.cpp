// Letter case, masks, and measures of how words are spelled.
#include <unicode/bytestream.h>
#include <unicode/casemap.h>
#include <unicode/stringoptions.h>
#include <unicode/uchar.h>

#include <numeric>

#include "base/cancellation.h"
#include "kernels/characters.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

enum class LetterCase : uint8_t { kUpper, kLower, kTitle };

/// Only a space starts a word.
std::string ToTitleCase(std::string_view text) {
  std::string result;
  icu::StringByteSink<std::string> sink(&result);
  for (const std::string_view word : Split(text, ' ')) {
    UErrorCode status = U_ZERO_ERROR;
    icu::CaseMap::utf8ToTitle("", U_TITLECASE_WHOLE_STRING | U_TITLECASE_NO_BREAK_ADJUSTMENT, nullptr, word, sink,
                              nullptr, status);
    result += ' ';
  }
  result.pop_back();
  return result;
}

template <LetterCase Case>
class CaseChanger {
 public:
  std::string_view operator()(const Arguments& arguments) {
    const std::string_view text = arguments.Text(0);
    if (buffer_.size() < text.size()) buffer_.resize(text.size());
    char* const changed = buffer_.data();
    unsigned all_bits = 0;
    for (size_t index = 0; index < text.size(); ++index) {
      const bool is_upper =
          Case == LetterCase::kUpper || (Case == LetterCase::kTitle && (index == 0 || text[index - 1] == ' '));
      const auto byte = static_cast<uint8_t>(text[index]);
      const bool changes = static_cast<uint8_t>(byte - (is_upper ? 'a' : 'A')) < 26;
      changed[index] = static_cast<char>(changes ? byte ^ 0x20U : byte);
      all_bits |= byte;
    }
    if (all_bits < 0x80) return {changed, text.size()};
    if (Case == LetterCase::kTitle) return buffer_ = ToTitleCase(text);
    return buffer_ = Case == LetterCase::kUpper ? ToUpper(text) : ToLower(text);
  }

 private:
  std::string buffer_;
};

/// Returns the index of the argument of `mask` that replaces this character. Java sees a character beyond U+FFFF as
/// two, neither of which is a letter or digit.
size_t MaskArgumentFor(char32_t character) {
  constexpr UCharCategory kMasked[] = {U_UPPERCASE_LETTER, U_LOWERCASE_LETTER, U_DECIMAL_DIGIT_NUMBER};
  if (character > 0xFFFF) return std::size(kMasked) + 1;
  return std::ranges::find(kMasked, u_charType(static_cast<UChar32>(character))) - std::begin(kMasked) + 1;
}

std::optional<std::string> MaskText(const Arguments& arguments) {
  if (arguments.IsNull(0)) return std::nullopt;
  std::string masked;
  for (const char32_t character : ToCodePoints(arguments.Text(0))) {
    const size_t mask = MaskArgumentFor(character);
    if (arguments.IsNull(mask)) {
      AppendUtf8(masked, character);
      continue;
    }
    masked += arguments.Text(mask);
    if (character > 0xFFFF) masked += arguments.Text(mask);
  }
  return masked;
}

int64_t LevenshteinDistance(const Arguments& arguments) {
  const std::u32string right = ToCodePoints(arguments.Text(1));
  std::vector<int64_t> distances(right.size() + 1);
  std::iota(distances.begin(), distances.end(), 0);
  for (const char32_t character : ToCodePoints(arguments.Text(0))) {
    ThrowIfCancelled();
    int64_t diagonal = distances[0]++;
    for (size_t index = 0; index < right.size(); ++index) {
      const int64_t replaced = diagonal + (character == right[index] ? 0 : 1);
      diagonal = distances[index + 1];
      distances[index + 1] = std::min({replaced, diagonal + 1, distances[index] + 1});
    }
  }
  return arguments.size() > 2 && distances.back() > arguments.Integer(2) ? -1 : distances.back();
}

std::string SoundexCode(const Arguments& arguments) {
  // The Soundex codes of A to Z. A vowel (0) separates two equal sounds; H and W (7) do not.
  constexpr std::string_view kSounds = "01230127022455012623017202";
  const auto sound_of = [&](char letter) { return IsAsciiLetter(letter) ? kSounds[DigitValue(letter) - 10] : '0'; };
  const std::string_view text = arguments.Text(0);
  if (text.empty() || !IsAsciiLetter(text[0])) return std::string(text);
  std::string code = ToUpper(text.substr(0, 1));
  char previous = sound_of(text[0]);
  for (const char letter : text.substr(1)) {
    const char sound = sound_of(letter);
    if (sound == '7') continue;
    if (sound != '0' && sound != previous) code += sound;
    previous = sound;
  }
  code.resize(4, '0');
  return code;
}

bool PassesLuhnCheck(const Arguments& arguments) {
  const std::string digits = WithAsciiDigits(arguments.Text(0));
  int64_t sum = 0;
  for (size_t index = 0; index < digits.size(); ++index) {
    const int digit = DigitValue(digits[index]);
    if (digit > 9) return false;
    const int weighted = (digits.size() - index) % 2 == 0 ? 2 * digit : digit;
    sum += (weighted / 10) + (weighted % 10);
  }
  return !digits.empty() && sum % 10 == 0;
}

constexpr Kernel kSpellingKernels[] = {
    {"upper", StrictObject<CaseChanger<LetterCase::kUpper>>, Raises::kNever},
    {"lower", StrictObject<CaseChanger<LetterCase::kLower>>, Raises::kNever},
    {"initcap", StrictObject<CaseChanger<LetterCase::kTitle>>, Raises::kNever},
    {"mask", Lenient<MaskText>},
    {"levenshtein", Strict<LevenshteinDistance>},
    {"soundex", Strict<SoundexCode>},
    {"luhn_check", Strict<PassesLuhnCheck>},
};

}  // namespace

KernelTable SpellingKernels() { return kSpellingKernels; }

}  // namespace mlv::kernels
