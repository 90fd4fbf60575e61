#include "kernels/regex_translation.h"

#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/error_code.h"
#include "base/scanning.h"
#include "kernels/characters.h"

namespace mlv::kernels {
namespace {

using CharacterSet = icu::UnicodeSet;

/// Parses ICU's notation for sets. Returns nothing if it is invalid.
std::optional<CharacterSet> ParseCharacterSet(std::string_view notation) {
  UErrorCode status = U_ZERO_ERROR;
  const CharacterSet set(icu::UnicodeString::fromUTF8(notation), status);
  return status > U_ZERO_ERROR ? std::nullopt : std::optional(set);
}

std::string SpellCodePoint(UChar32 character) { return fmt::format("\\x{{{:X}}}", character); }

std::string SpellCharacterSet(const CharacterSet& set) {
  if (set.size() == 0) return "(?!)";
  if (set.size() == 1) return SpellCodePoint(set.charAt(0));
  std::string text = "[";
  for (int32_t range = 0; range < set.getRangeCount(); ++range) {
    text += SpellCodePoint(set.getRangeStart(range)) + "-" + SpellCodePoint(set.getRangeEnd(range));
  }
  return text + "]";
}

/// Returns the set that a backslash and this lower-case letter stand for, in ICU's notation, or "" if there is none.
std::string_view ShorthandClass(char letter, bool is_unicode) {
  switch (letter) {
    case 'd':
      return is_unicode ? R"([\p{Nd}])" : "[0-9]";
    case 's':
      return is_unicode ? R"([\p{White_Space}])" : R"([\u0009-\u000D\u0020])";
    case 'w':
      return is_unicode ? R"([\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}])" : "[a-zA-Z0-9_]";
    case 'h':
      return R"([\u0009\u0020\u00A0\u1680\u180E\u2000-\u200A\u202F\u205F\u3000])";
    case 'v':
      return R"([\u000A-\u000D\u0085\u2028\u2029])";
    default:
      return "";
  }
}

const std::map<std::string_view, std::string_view>& PosixClasses() {
  static const std::map<std::string_view, std::string_view> kClasses = {{"Lower", "[a-z]"},
                                                                        {"Upper", "[A-Z]"},
                                                                        {"Alpha", "[a-zA-Z]"},
                                                                        {"Digit", "[0-9]"},
                                                                        {"Alnum", "[a-zA-Z0-9]"},
                                                                        {"ASCII", R"([\u0000-\u007F])"},
                                                                        {"Punct", R"([[\u0021-\u007E]-[a-zA-Z0-9]])"},
                                                                        {"Graph", R"([\u0021-\u007E])"},
                                                                        {"Print", R"([\u0020-\u007E])"},
                                                                        {"Blank", R"([\u0009\u0020])"},
                                                                        {"Cntrl", R"([\u0000-\u001F\u007F])"},
                                                                        {"XDigit", "[0-9a-fA-F]"},
                                                                        {"Space", R"([\u0009-\u000D\u0020])"}};
  return kClasses;
}

/// A general category, script, block or one of the binary properties that Java and ICU define alike.
std::optional<CharacterSet> FindUnicodeProperty(std::string_view name) {
  const auto find = [&](std::string_view property) {
    return ParseCharacterSet(fmt::format("[\\p{{{}={}}}]", property, name));
  };
  if (ConsumePrefix(name, "In") || ConsumePrefix(name, "block=") || ConsumePrefix(name, "blk=")) return find("blk");
  if (ConsumePrefix(name, "script=") || ConsumePrefix(name, "sc=")) return find("sc");
  const bool has_prefix = ConsumePrefix(name, "Is");
  if (ConsumePrefix(name, "general_category=") || ConsumePrefix(name, "gc=") || name.size() <= 2) return find("gc");
  if (!has_prefix) return std::nullopt;
  for (const std::string_view shared : {"Alphabetic", "Digit", "Ideographic", "Letter", "Lowercase", "Punctuation",
                                        "Uppercase", "White_Space", "WhiteSpace"}) {
    if (EqualsIgnoreCase(name, shared)) return ParseCharacterSet(fmt::format("[\\p{{{}}}]", shared));
  }
  return find("sc");
}

class RegexTranslator {
 public:
  explicit RegexTranslator(std::string_view pattern)
      : pattern_(pattern), unquoted_(WithoutQuoting(pattern)), rest_(unquoted_) {}

  std::string Translate() {
    std::string translation = ReadAlternatives();
    if (!rest_.empty()) Fail("a closing parenthesis has no opening one");
    return translation.empty() ? "(?:)" : translation;
  }

 private:
  static constexpr int kDeepestNesting = 90;

  /// Escapes each character between \Q and \E.
  static std::string WithoutQuoting(std::string_view pattern) {
    std::string text;
    bool is_quoted = false;
    while (!pattern.empty()) {
      if (ConsumePrefix(pattern, is_quoted ? "\\E" : "\\Q")) {
        is_quoted = !is_quoted;
      } else if (is_quoted) {
        text += SpellCodePoint(static_cast<UChar32>(ConsumeCodePoint(pattern)));
      } else {
        if (ConsumePrefix(pattern, "\\")) text += '\\';
        text += ConsumeCharacter(pattern);
      }
    }
    return text;
  }

  bool Has(char flag) const { return flags_.find(flag) != std::string::npos; }

  bool AtEnd() {
    while (Has('x') && !rest_.empty() && std::string_view(" \t\n\v\f\r#").find(rest_[0]) != std::string_view::npos) {
      rest_.remove_prefix(rest_[0] == '#' ? std::min(rest_.find_first_of("\n\r"), rest_.size()) : 1);
    }
    return rest_.empty();
  }

  bool Accept(std::string_view text) { return !AtEnd() && ConsumePrefix(rest_, text); }

  std::string_view ReadUpTo(char closer) {
    const std::string_view text = rest_.substr(0, rest_.find(closer));
    if (text.size() == rest_.size()) Fail(fmt::format("a {} is missing", closer));
    rest_.remove_prefix(text.size() + 1);
    return text;
  }

  std::string ReadAlternatives() {
    std::string text;
    while (!AtEnd() && rest_[0] != ')') {
      if (Accept("|")) {
        text += '|';
        continue;
      }
      const std::string atom = ReadAtom();
      const std::string quantifier = atom.empty() ? "" : ReadQuantifier();
      // ICU repeats no bare anchor, look-ahead or look-behind.
      const bool needs_group = !quantifier.empty() && (atom.starts_with("(?") || atom.size() == 2);
      text += (needs_group ? "(?:" + atom + ")" : atom) + quantifier;
    }
    return text;
  }

  std::string ReadQuantifier() {
    if (AtEnd() || std::string_view("*+?{").find(rest_[0]) == std::string_view::npos) return "";
    std::string text(ConsumeCharacter(rest_));
    if (text == "{") text.append(ReadUpTo('}')).append("}");
    if (Accept("?")) return text + "?";
    return Accept("+") ? text + "+" : text;
  }

  std::string ReadAtom() {
    if (Accept("(")) return ReadGroup();
    if (Accept("[")) return SpellCharacterSet(ReadClass());
    if (Accept(".")) return Has('s') ? R"([\x{0}-\x{10FFFF}])" : fmt::format("[^{}]", LineEnds());
    if (Accept("^")) return Has('m') ? fmt::format(R"((?:(?<![^{}]){}(?!\z)))", LineEnds(), OutsideLineEnd()) : R"(\A)";
    if (Accept("$")) return Has('m') ? fmt::format("(?:(?![^{}]){})", LineEnds(), OutsideLineEnd()) : EndOfLastLine();
    if (std::string_view("*+?{").find(rest_[0]) != std::string_view::npos)
      Fail(fmt::format("{} follows nothing that it can repeat", rest_[0]));
    if (const std::optional<std::string> special = TryReadSpecialEscape()) return *special;
    if (const std::optional<CharacterSet> set = TryReadClassEscape()) return SpellCharacterSet(*set);
    const UChar32 character = ReadCharacter();
    return SpellCharacterSet(InEitherCase(character, character));
  }

  std::string_view LineEnds() const { return Has('d') ? R"(\n)" : R"(\n\r\x{85}\x{2028}\x{2029})"; }
  std::string_view OutsideLineEnd() const { return Has('d') ? "" : R"((?!(?<=\r)\n))"; }
  std::string EndOfLastLine() const {
    return Has('d') ? R"((?=\n?\z))" : fmt::format(R"((?=(?:\r\n|{}[{}])?\z))", OutsideLineEnd(), LineEnds());
  }

  std::string ReadGroup() {
    const std::string outer_flags = flags_;
    std::string opening = "(";
    if (!Accept("?")) {
      ++group_count_;
    } else if (const std::string_view kind = ReadGroupKind(); !kind.empty()) {
      opening.append("?").append(kind);
    } else if (Accept("<")) {
      ++group_count_;
      opening = fmt::format("(?<{}>", ReadUpTo('>'));
    } else {
      ReadFlags();
      if (Accept(")")) return "";
      if (!Accept(":")) Fail("a group has an unknown flag");
      opening = "(?:";
    }
    if (++depth_ > kDeepestNesting) Refuse("so many nested groups");
    const std::string body = ReadAlternatives();
    --depth_;
    if (!Accept(")")) Fail("a group is not closed");
    flags_ = outer_flags;
    return opening + body + ")";
  }

  std::string_view ReadGroupKind() {
    for (const std::string_view kind : {"=", "!", ">", "<=", "<!"}) {
      if (Accept(kind)) return kind;
    }
    return "";
  }

  void ReadFlags() {
    bool turns_on = true;
    while (!rest_.empty() && std::string_view("idmsuxU-").find(rest_[0]) != std::string_view::npos) {
      const char flag = ConsumeCharacter(rest_)[0];
      turns_on = turns_on && flag != '-';
      std::erase(flags_, flag);
      if (turns_on) flags_ += flag;
    }
  }

  /// An escape that matches a place or a group, and not one character.
  std::optional<std::string> TryReadSpecialEscape() {
    for (const std::string_view same : {R"(\A)", R"(\z)", R"(\G)", R"(\R)"}) {
      if (Accept(same)) return std::string(same);
    }
    if (rest_.starts_with(R"(\X)") || rest_.starts_with(R"(\b{g)")) Refuse("grapheme clusters");
    if (Accept(R"(\Z)")) return EndOfLastLine();
    const std::string_view word = Has('U') ? ShorthandClass('w', true) : R"([\p{L}\p{Nd}\p{Mn}_])";
    if (Accept(R"(\b)")) return fmt::format("(?:(?<={0})(?!{0})|(?<!{0})(?={0}))", word);
    if (Accept(R"(\B)")) return fmt::format("(?:(?<={0})(?={0})|(?<!{0})(?!{0}))", word);
    const std::string_view in_case = Has('i') ? "i" : "";
    if (Accept(R"(\k<)")) return fmt::format(R"((?{}:\k<{}>))", in_case, ReadUpTo('>'));
    if (rest_.size() < 2 || rest_[0] != '\\' || rest_[1] < '1' || rest_[1] > '9') return std::nullopt;
    rest_.remove_prefix(1);
    return fmt::format(R"((?{}:\{}))", in_case, ConsumeGroupNumber(rest_, group_count_));
  }

  std::optional<CharacterSet> TryReadClassEscape() {
    if (rest_.size() < 2 || rest_[0] != '\\' || !IsAsciiLetter(rest_[1])) return std::nullopt;
    const char letter = static_cast<char>(rest_[1] | 0x20);
    const bool is_negated = letter != rest_[1];
    const std::string_view shorthand = ShorthandClass(letter, Has('U'));
    if (shorthand.empty() && letter != 'p') return std::nullopt;
    rest_.remove_prefix(2);
    CharacterSet set = letter == 'p' ? ReadProperty() : ParseCharacterSet(shorthand).value();
    if (is_negated) set.complement();
    return set;
  }

  CharacterSet ReadProperty() {
    std::string_view name = ConsumePrefix(rest_, "{") ? ReadUpTo('}') : ConsumeCharacter(rest_);
    if (Has('i') && (name == "Lower" || name == "Upper")) name = "Alpha";
    if (Has('i') && (name == "Ll" || name == "Lu" || name == "Lt")) name = "LC";
    const bool is_posix = !Has('U') && PosixClasses().contains(name);
    const std::optional<CharacterSet> set =
        is_posix ? ParseCharacterSet(PosixClasses().at(name)) : FindUnicodeProperty(name);
    if (!set) Refuse(fmt::format("the character property {}", Quote(name)));
    return *set;
  }

  /// Reads a character class, whose opening bracket has been consumed.
  CharacterSet ReadClass() {
    if (++depth_ > kDeepestNesting) Refuse("so many nested classes");
    const bool is_negated = ConsumePrefix(rest_, "^");
    CharacterSet set = ReadClassItem();
    ReadClassItemsInto(set);
    while (Accept("&&")) {
      if (rest_.starts_with(']') || rest_.starts_with('&')) Refuse("an intersection with nothing");
      CharacterSet other;
      ReadClassItemsInto(other);
      set.retainAll(other);
    }
    rest_.remove_prefix(1);
    --depth_;
    if (is_negated) set.complement();
    return set;
  }

  void ReadClassItemsInto(CharacterSet& set) {
    while (AtEnd() || !(rest_.starts_with(']') || rest_.starts_with("&&"))) set.addAll(ReadClassItem());
  }

  CharacterSet ReadClassItem() {
    if (AtEnd()) Fail("a character class is not closed");
    if (rest_.starts_with("&&")) Refuse("an intersection with nothing");
    if (Accept("[")) return ReadClass();
    if (const std::optional<CharacterSet> set = TryReadClassEscape()) return *set;
    const UChar32 first = ReadCharacter();
    if (rest_.starts_with("-]") || rest_.starts_with("-[") || !Accept("-")) return InEitherCase(first, first);
    const UChar32 last = ReadCharacter();
    if (last < first) Fail("a range of characters runs backwards");
    return InEitherCase(first, last);
  }

  /// Without the flag u, only ASCII letters have another case.
  CharacterSet InEitherCase(UChar32 first, UChar32 last) const {
    CharacterSet set(first, last);
    if (!Has('i')) return set;
    if (Has('u') || Has('U')) return set.closeOver(USET_SIMPLE_CASE_INSENSITIVE);
    for (UChar32 character = first; character <= std::min<UChar32>(last, 'z'); ++character) {
      if (IsAsciiLetter(character)) set.add(character ^ 0x20);
    }
    return set;
  }

  UChar32 ReadCharacter() {
    const bool is_escaped = Accept("\\");
    if (rest_.empty()) Fail("it ends too early");
    const auto character = static_cast<UChar32>(ConsumeCodePoint(rest_));
    if (!is_escaped || !(IsAsciiLetter(character) || (character >= '0' && character <= '9'))) return character;
    const size_t control = std::string_view("tnrfae").find(static_cast<char>(character));
    if (control != std::string_view::npos) return "\t\n\r\f\a\x1B"[control];
    if (character == '0') return ReadDigits(8, 1, !rest_.empty() && rest_[0] <= '3' ? 3 : 2);
    if (character == 'c' && !rest_.empty()) return static_cast<UChar32>(ConsumeCodePoint(rest_) ^ 0x40U);
    if (character == 'u') return ReadUtf16Escape();
    if (character == 'N') Refuse("a character by its name");
    if (character != 'x') Fail(fmt::format("\\{} is not an escape", static_cast<char>(character)));
    if (!ConsumePrefix(rest_, "{")) return ReadDigits(16, 2, 2);
    const UChar32 code_point = ReadDigits(16, 1, 7);
    if (!ConsumePrefix(rest_, "}") || code_point > UCHAR_MAX_VALUE) Fail("\\x{...} does not hold a code point");
    return code_point;
  }

  UChar32 ReadUtf16Escape() {
    const UChar32 unit = ReadDigits(16, 4, 4);
    const std::string_view after = rest_;
    const UChar32 next = U16_IS_LEAD(unit) && ConsumePrefix(rest_, "\\u") ? ReadDigits(16, 4, 4) : 0;
    if (U16_IS_TRAIL(next)) return U16_GET_SUPPLEMENTARY(unit, next);
    rest_ = after;
    return unit;
  }

  UChar32 ReadDigits(int base, int fewest, int most) {
    UChar32 number = 0;
    int count = 0;
    for (; count < most && !rest_.empty() && DigitValue(rest_[0]) < base; ++count) {
      number = (number * base) + DigitValue(ConsumeCharacter(rest_)[0]);
    }
    if (count < fewest) Fail("an escape lacks digits");
    return number;
  }

  [[noreturn]] void Fail(std::string_view reason) const { throw InvalidRegex(pattern_, reason); }
  [[noreturn]] void Refuse(std::string_view feature) const {
    ThrowUnsupported(fmt::format("the regular expression {} with {}", QuoteString(pattern_), feature));
  }

  std::string_view pattern_;
  std::string unquoted_;
  std::string_view rest_;
  /// The letters of the flags in force.
  std::string flags_;
  int group_count_ = 0;
  int depth_ = 0;
};

}  // namespace

std::string TranslateJavaRegex(std::string_view pattern) { return RegexTranslator(pattern).Translate(); }

int ConsumeGroupNumber(std::string_view& text, int group_count) {
  int number = DigitValue(ConsumeCharacter(text)[0]);
  while (!text.empty() && IsDigit(text[0]) && (number * 10) + DigitValue(text[0]) <= group_count) {
    number = (number * 10) + DigitValue(ConsumeCharacter(text)[0]);
  }
  return number;
}

Error InvalidRegex(std::string_view pattern, std::string_view reason) {
  return {ErrorCode::kInvalidParameter,
          fmt::format("{} is not a regular expression: {}", QuoteString(pattern), reason)};
}

}  // namespace mlv::kernels
