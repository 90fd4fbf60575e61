#include "runner/cells.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/cast.h"
#include "base/text.h"
#include "base/value_text.h"

namespace mlv::runner {
namespace {

constexpr std::string_view kCellSeparator = " | ";

/// The length of the character beyond ASCII that `text` starts with; 0 if it is malformed.
size_t WideCharacterLength(std::string_view text) {
  for (size_t length = 2; length <= 4; ++length) {
    const std::string_view start = text.substr(0, length);
    if (ToValidUtf8(start) == start) return start.size();
  }
  return 0;
}

std::string SpellByte(char character, bool is_at_an_end) {
  constexpr std::string_view kNamed = "\\|\n\r\t";
  constexpr std::string_view kNames = "\\|nrt";
  if (const size_t index = kNamed.find(character); index != std::string_view::npos) return {'\\', kNames[index]};
  const auto byte = static_cast<unsigned char>(character);
  if (byte < ' ' || byte >= 0x7F || (byte == ' ' && is_at_an_end)) return fmt::format("\\x{:02X}", byte);
  return {character};
}

/// Removes the number that `text` starts with.
std::string_view TakeNumber(std::string_view& text) {
  double ignored = 0;
  const std::string_view number(text.begin(), std::from_chars(text.begin(), text.end(), ignored).ptr);
  text.remove_prefix(number.size());
  return number;
}

/// Spark may spell a number otherwise: JDK 17 gives some floating-point numbers a needless digit, and without ANSI mode
/// a tiny decimal has an exponent.
bool NumbersMatch(std::string_view expected, std::string_view actual, const DataType& type, double tolerance) {
  if (expected == actual) return true;
  const bool has_exponent = expected.find('E') != std::string_view::npos;
  if (type.Contains(TypeId::kDecimal) && has_exponent && actual.find('E') == std::string_view::npos) {
    const std::optional<Int128> wanted = ParseDecimal(expected, DataType::kMaxPrecision, DataType::kMaxPrecision);
    return wanted && wanted == ParseDecimal(actual, DataType::kMaxPrecision, DataType::kMaxPrecision);
  }
  if (type.Contains(TypeId::kFloat) && has_exponent && ParseFloat(expected) == ParseFloat(actual)) return true;
  const double wanted = ParseDouble(expected).value_or(NAN);
  return (type.Contains(TypeId::kDouble) || type.Contains(TypeId::kFloat)) && (has_exponent || tolerance > 0) &&
         std::abs(wanted - ParseDouble(actual).value_or(NAN)) <= tolerance * wanted;
}

}  // namespace

std::string SpellText(std::string_view text) {
  if (text.empty()) return "''";
  if (text == "NULL" || text == "''") return fmt::format("\\{}", text);
  std::string spelling;
  for (size_t index = 0; index < text.size();) {
    const size_t length = IsAscii(text.substr(index, 1)) ? 0 : WideCharacterLength(text.substr(index));
    if (length == 0) {
      spelling += SpellByte(text[index], index == 0 || index + 1 == text.size());
    } else {
      spelling += text.substr(index, length);
    }
    index += std::max<size_t>(length, 1);
  }
  return spelling;
}

std::string SpellValue(const Value& value, const DataType& type, TimeZone zone) {
  if (value.is_null()) return "NULL";
  if (type.Is(TypeId::kVariant)) {
    const DataType text = TypeId::kString;
    return SpellValue(CastValue(value, {.from = type, .to = text, .zone = zone}), text, zone);
  }
  return SpellText(type.Is(TypeId::kBinary) ? value.text() : FormatValue(value, type, zone));
}

std::string JoinCells(const Lines& cells) { return fmt::format("{}", fmt::join(cells, kCellSeparator)); }

Lines SplitCells(std::string_view line) {
  Lines cells;
  for (size_t end = line.find(kCellSeparator); end != std::string_view::npos; end = line.find(kCellSeparator)) {
    cells.emplace_back(line.substr(0, end));
    line.remove_prefix(end + kCellSeparator.size());
  }
  cells.emplace_back(line);
  return cells;
}

bool CellsMatch(std::string_view expected, std::string_view actual, const DataType& type, double tolerance) {
  while (!expected.empty() && !actual.empty()) {
    if (IsDigit(expected.front()) && IsDigit(actual.front())) {
      if (!NumbersMatch(TakeNumber(expected), TakeNumber(actual), type, tolerance)) return false;
    } else if (expected.front() == actual.front()) {
      expected.remove_prefix(1);
      actual.remove_prefix(1);
    } else {
      return false;
    }
  }
  return expected.empty() && actual.empty();
}

}  // namespace mlv::runner
