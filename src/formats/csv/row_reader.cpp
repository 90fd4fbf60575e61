#include "formats/csv/row_reader.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "formats/limits.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {
namespace {

bool IsLineBreak(char byte) { return byte == '\n' || byte == '\r'; }

/// Finds the first line break or `mark`, or else returns `end`. It tests eight bytes at a time.
const char* FindFieldEnd(const char* start, const char* end, char mark) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kEachByte = 0x0101010101010101;
  for (uint64_t word = 0; end - start >= 8; start += 8) {
    std::memcpy(&word, start, sizeof word);
    // A byte that is equal becomes zero, and subtracting one then sets its high bit. Only later bytes can be set
    // falsely.
    const auto find = [word](char byte) {
      const uint64_t difference = word ^ (kEachByte * static_cast<uint8_t>(byte));
      return (difference - kEachByte) & ~difference;
    };
    const uint64_t found = (find(mark) | find('\n') | find('\r')) & (kEachByte << 7U);
    if (found != 0) return start + (std::countr_zero(found) / 8);
  }
  while (start != end && *start != mark && !IsLineBreak(*start)) ++start;
  return start;
}

size_t EndOfLine(std::string_view bytes, size_t offset) {
  if (offset >= bytes.size()) return bytes.size();
  return static_cast<size_t>(FindFieldEnd(bytes.data() + offset, bytes.end(), '\n') - bytes.data());
}

}  // namespace

bool CsvRow::IsBlank() const {
  return fault == RowFault::kNone &&
         std::ranges::all_of(fields, [](std::string_view field) { return TrimBlanks(field).empty(); });
}

RowReader::RowReader(std::string_view bytes, size_t offset, const Dialect& dialect)
    : all_bytes_(bytes), offset_(offset), dialect_(dialect) {}

const CsvRow& RowReader::Read() {
  bytes_ = all_bytes_.substr(0, offset_ + kLongestRow + 1);
  row_.start = offset_;
  row_.fields.clear();
  row_.has_quotes = false;
  row_.fault = RowFault::kNone;
  if (!unescaped_.empty()) unescaped_.clear();
  const bool is_comment = dialect_.comment != '\0' && bytes_[offset_] == dialect_.comment;
  while (!is_comment) {
    const size_t first = dialect_.pads_quotes ? SkipPadding(offset_) : offset_;
    const bool opens = first < bytes_.size() && bytes_[first] == dialect_.quote && dialect_.quote != '\0';
    if (!opens || !ReadQuotedField(first)) ReadPlainField();
    if (row_.fields.size() > kMostColumns) row_.fault = RowFault::kTooManyFields;
    if (row_.fault != RowFault::kNone || !IsDelimiterAt(offset_)) break;
    offset_ += dialect_.delimiter.size();
  }
  if (is_comment || row_.fault != RowFault::kNone) offset_ = EndOfLine(bytes_, row_.start);
  row_.text = bytes_.substr(row_.start, offset_ - row_.start);
  if (row_.text.find('\0') != std::string_view::npos) row_.fault = RowFault::kNulByte;
  if (row_.text.size() > kLongestRow) row_.fault = RowFault::kTooLong;
  offset_ = row_.fault == RowFault::kTooLong ? all_bytes_.size() : StartOfNextLine(all_bytes_, offset_);
  return row_;
}

/// Returns false for a field such as ` "a" b`, which is not quoted but merely has quotes in it.
bool RowReader::ReadQuotedField(size_t quote) {
  bool has_escapes = false;
  const size_t close = FindClosingQuote(quote + 1, has_escapes);
  const std::string_view field = bytes_.substr(quote + 1, close - quote - 1);
  const bool is_closed =
      close != std::string_view::npos && (dialect_.multi_line || std::ranges::none_of(field, IsLineBreak));
  const size_t end = is_closed ? SkipPadding(close + 1) : 0;
  if (!is_closed || (end < bytes_.size() && !IsLineBreak(bytes_[end]) && !IsDelimiterAt(end))) {
    if (quote > offset_) return false;
    row_.fault = is_closed ? RowFault::kTextAfterQuote : RowFault::kUnclosedQuote;
    return true;
  }
  row_.fields.push_back(has_escapes ? Unescape(field) : field);
  row_.has_quotes = true;
  offset_ = end;
  return true;
}

inline void RowReader::ReadPlainField() {
  const char* start = bytes_.data() + offset_;
  const char* end = start;
  while (true) {
    end = FindFieldEnd(end, bytes_.end(), dialect_.delimiter[0]);
    offset_ = static_cast<size_t>(end - bytes_.data());
    if (dialect_.delimiter.size() == 1 || end == bytes_.end() || IsLineBreak(*end) || IsDelimiterAt(offset_)) break;
    ++end;
  }
  while (dialect_.trims_leading && start != end && static_cast<uint8_t>(*start) <= ' ') ++start;
  while (dialect_.trims_trailing && start != end && static_cast<uint8_t>(end[-1]) <= ' ') --end;
  row_.fields.emplace_back(start, end);
}

size_t RowReader::FindClosingQuote(size_t start, bool& has_escapes) const {
  const std::array<char, 2> marks{dialect_.quote, dialect_.escape};
  for (size_t at = start;; at += 2) {
    at = dialect_.escape == '\0' ? bytes_.find(dialect_.quote, at)
                                 : bytes_.find_first_of(marks.data(), at, marks.size());
    if (at == std::string_view::npos) return at;
    if (bytes_[at] == dialect_.quote && (at + 1 == bytes_.size() || bytes_[at + 1] != dialect_.quote)) return at;
    has_escapes = true;
  }
}

std::string_view RowReader::Unescape(std::string_view field) {
  const auto is_mark = [&](char byte) { return byte == dialect_.quote || byte == dialect_.escape; };
  std::string& text = unescaped_.emplace_back();
  for (size_t index = 0; index < field.size(); ++index) {
    if (is_mark(field[index]) && index + 1 < field.size() && is_mark(field[index + 1])) ++index;
    text += field[index];
  }
  return text;
}

inline size_t RowReader::SkipPadding(size_t offset) const {
  while (offset < bytes_.size() && bytes_[offset] == ' ' && !IsDelimiterAt(offset)) ++offset;
  return offset;
}

inline bool RowReader::IsDelimiterAt(size_t offset) const {
  return offset < bytes_.size() && bytes_[offset] == dialect_.delimiter[0] &&
         (dialect_.delimiter.size() == 1 || bytes_.substr(offset).starts_with(dialect_.delimiter));
}

size_t StartOfNextLine(std::string_view bytes, size_t offset) {
  offset = EndOfLine(bytes, offset);
  return std::min(bytes.size(), offset + (bytes.substr(offset).starts_with("\r\n") ? 2 : 1));
}

}  // namespace mlv::formats
