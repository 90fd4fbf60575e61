#include "base/datetime_pattern.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/error_code.h"
#include "base/scanning.h"
#include "base/text.h"

namespace mlv {
namespace {

template <size_t Size>
using Names = std::array<std::string_view, Size>;

constexpr Names<12> kShortMonths = {"Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"};
constexpr Names<12> kFullMonths = {"January", "February", "March",     "April",   "May",      "June",
                                   "July",    "August",   "September", "October", "November", "December"};
constexpr Names<7> kShortDays = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
constexpr Names<7> kFullDays = {"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"};
constexpr Names<4> kShortQuarters = {"Q1", "Q2", "Q3", "Q4"};
constexpr Names<4> kFullQuarters = {"1st quarter", "2nd quarter", "3rd quarter", "4th quarter"};
constexpr Names<2> kShortEras = {"BC", "AD"};
constexpr Names<2> kFullEras = {"Before Christ", "Anno Domini"};
constexpr Names<2> kHalvesOfDay = {"AM", "PM"};

constexpr int kAnyDigits = 18;

/// What a letter means when it is repeated from `fewest` to `most` times.
struct LetterRule {
  std::string_view letters;
  int fewest;
  int most;
  PatternElement::Kind kind;
  int most_digits = 0;
  std::span<const std::string_view> names;
};

constexpr auto kLetterRules = [] {
  using enum PatternElement::Kind;
  return std::to_array<LetterRule>({
      {"y", 2, 2, kNumber, 2},
      {"y", 1, 6, kNumber, kAnyDigits},
      {"MLQqdDFhHkKms", 1, 1, kNumber, kAnyDigits},
      {"MLQqdhHkKms", 2, 2, kNumber, 2},
      {"D", 2, 3, kNumber, 3},
      {"ML", 3, 3, kName, 0, kShortMonths},
      {"ML", 4, 4, kName, 0, kFullMonths},
      {"Qq", 3, 3, kName, 0, kShortQuarters},
      {"Qq", 4, 4, kName, 0, kFullQuarters},
      {"E", 1, 3, kName, 0, kShortDays},
      {"E", 4, 4, kName, 0, kFullDays},
      {"G", 1, 3, kName, 0, kShortEras},
      {"G", 4, 4, kName, 0, kFullEras},
      {"a", 1, 1, kName, 0, kHalvesOfDay},
      {"S", 1, 9, kFraction},
      {"O", 1, 1, kGmtOffset},
      {"OZ", 4, 4, kGmtOffset},
      {"XxZ", 1, 5, kOffset},
      {"V", 2, 2, kZone},
      {"z", 1, 3, kZone},
  });
}();

bool IsPatternLetter(char character) {
  return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z');
}

/// Rewrites an offset so that its count is that of the letter X with the same layout, and sets its text for zero.
void NormalizeOffset(PatternElement& offset) {
  constexpr Names<5> kZeros = {"+00", "+0000", "+00:00", "+0000", "+00:00"};
  const bool has_z = offset.letter == 'X' || (offset.letter == 'Z' && offset.count == 5);
  if (offset.letter == 'Z' && offset.count < 5) offset.count = 2;
  offset.text = has_z ? "Z" : kZeros.at(static_cast<size_t>(offset.count - 1));
}

/// Sets `reserved_digits` for adjacent numbers. In "yyyyMMdd", the year must leave four digits for the month and day.
void ReserveDigits(DatetimePattern& elements) {
  PatternElement* leader = nullptr;
  for (PatternElement& element : elements) {
    const bool is_number = element.kind == PatternElement::Kind::kNumber;
    const bool is_fixed =
        is_number ? element.count == element.most_digits : element.letter == 'S' && element.count == 1;
    if (leader != nullptr && is_fixed) {
      leader->reserved_digits += element.count;
      continue;
    }
    if (leader != nullptr && is_number) leader->reserved_digits = 0;
    leader = is_number ? &element : nullptr;
  }
}

class PatternCompiler {
 public:
  PatternCompiler(std::string_view pattern, PatternUse use) : whole_(pattern), rest_(pattern), use_(use) {
    bool is_quoted = false;
    for (const char character : pattern) {
      is_quoted = is_quoted != (character == '\'');
      has_era_ = has_era_ || (character == 'G' && !is_quoted);
    }
  }

  DatetimePattern ReadSection(int depth) {
    constexpr int kDeepestSection = 100;
    if (depth > kDeepestSection) Refuse("its square brackets are nested too deeply");
    DatetimePattern elements;
    while (!rest_.empty() && rest_.front() != ']') {
      if (ConsumePrefix(rest_, "[")) {
        elements.push_back({.kind = PatternElement::Kind::kOptional, .optional = ReadSection(depth + 1)});
      } else {
        elements.push_back(IsPatternLetter(rest_.front()) ? ReadLetters() : PatternElement{.text = ReadLiteral()});
      }
    }
    if (ConsumePrefix(rest_, "]") && depth == 0) Refuse("it has a ] without a [");
    ReserveDigits(elements);
    return elements;
  }

 private:
  PatternElement ReadLetters() {
    const char letter = rest_.front();
    const std::string_view run = rest_.substr(0, rest_.find_first_not_of(letter));
    rest_.remove_prefix(run.size());
    const auto count = static_cast<int>(run.size());
    const auto is_among = [letter](std::string_view letters) { return letters.find(letter) != std::string_view::npos; };
    if (is_among("YWwuec")) Refuse(fmt::format("Spark no longer takes the week-based letter {}", letter));
    if (use_ == PatternUse::kParse && is_among("EFQq")) Refuse(fmt::format("{} can be written but not read", run));
    if (is_among("gv") || run == "zzzz") ThrowUnsupported(fmt::format("{} in a datetime pattern", run));
    const auto* rule = std::ranges::find_if(kLetterRules, [&](const LetterRule& candidate) {
      return is_among(candidate.letters) && count >= candidate.fewest && count <= candidate.most;
    });
    if (rule == kLetterRules.end()) Refuse(fmt::format("{} has no meaning; put plain text in single quotes", run));
    PatternElement element{
        .kind = rule->kind, .letter = letter, .count = count, .most_digits = rule->most_digits, .names = rule->names};
    if (letter == 'y' && !has_era_) element.letter = 'u';
    if (letter == 'L') element.letter = 'M';
    if (letter == 'q') element.letter = 'Q';
    if (element.kind == PatternElement::Kind::kOffset) NormalizeOffset(element);
    return element;
  }

  std::string ReadLiteral() {
    const char first = rest_.front();
    rest_.remove_prefix(1);
    if (first == '{' || first == '}' || first == '#') Refuse(fmt::format("{} must stand in single quotes", first));
    if (first != '\'') return {first};
    std::string text;
    while (rest_.starts_with("''") || !ConsumePrefix(rest_, "'")) {
      if (rest_.empty()) Refuse("a quote is not closed");
      text += rest_.front();
      rest_.remove_prefix(rest_.starts_with("''") ? 2 : 1);
    }
    return text.empty() ? "'" : text;
  }

  [[noreturn]] void Refuse(std::string_view reason) const {
    throw Error(ErrorCode::kInvalidDatetimePattern,
                fmt::format("{} is not a datetime pattern: {}", QuoteString(whole_), reason));
  }

  std::string_view whole_;
  std::string_view rest_;
  PatternUse use_;
  bool has_era_ = false;
};

}  // namespace

DatetimePattern CompileDatetimePattern(std::string_view pattern, PatternUse use) {
  return PatternCompiler(pattern, use).ReadSection(0);
}

}  // namespace mlv
