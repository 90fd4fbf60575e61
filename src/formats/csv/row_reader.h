#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace mlv::formats {

/// How a CSV file separates and quotes its fields. A character that is NUL is not used.
struct Dialect {
  std::string delimiter = ",";
  char quote = '"';
  /// What precedes a quote within a quoted field. A doubled quote always stands for one as well.
  char escape = '\0';
  char comment = '\0';
  bool multi_line = true;
  bool trims_leading = false;
  bool trims_trailing = false;
  /// Whether blanks may stand before an opening quote.
  bool pads_quotes = true;
};

enum class RowFault : uint8_t {
  kNone,
  kUnclosedQuote,
  kTextAfterQuote,
  kNulByte,
  kFieldCount,
  kRepeatedHeader,
  kTooManyFields,
  // Nothing can be read after a row with this fault, since its end is not known.
  kTooLong,
};

struct CsvRow {
  size_t start = 0;
  /// The row's text, without the line end. A row with a fault in its quotes is one line.
  std::string_view text;
  /// The cells, without their quotes and escapes. A comment has none.
  std::vector<std::string_view> fields;
  bool has_quotes = false;
  RowFault fault = RowFault::kNone;

  bool IsBlank() const;
};

/// Splits text into rows and fields. A line ends in LF, CRLF or CR.
class RowReader {
 public:
  /// `offset` is where a row starts.
  RowReader(std::string_view bytes, size_t offset, const Dialect& dialect);

  /// Reads the row at offset(). The result is valid until the next call.
  const CsvRow& Read();
  size_t offset() const { return offset_; }

 private:
  bool ReadQuotedField(size_t quote);
  void ReadPlainField();
  size_t FindClosingQuote(size_t start, bool& has_escapes) const;
  std::string_view Unescape(std::string_view field);
  size_t SkipPadding(size_t offset) const;
  bool IsDelimiterAt(size_t offset) const;

  std::string_view all_bytes_;
  /// The start of `all_bytes_`, up to just past the longest row that could start where the current one does.
  std::string_view bytes_;
  size_t offset_;
  const Dialect& dialect_;

  CsvRow row_;
  std::deque<std::string> unescaped_;
};

/// Returns the offset of the line after the one that holds `offset`, or the size of `bytes`.
size_t StartOfNextLine(std::string_view bytes, size_t offset);

}  // namespace mlv::formats
