#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "engine/file_source.h"

namespace mlv::formats {

/// How to read a date such as 03/04/2024.
enum class DateOrder : uint8_t { kDayFirst, kMonthFirst };

/// How to read files. What is left empty is found from the files themselves.
struct ReadOptions {
  std::optional<engine::FileFormat> format;
  std::optional<bool> header;
  /// The zone of the times in CSV and JSON that name none.
  std::string time_zone = "UTC";
  std::string encoding;
  /// Of a workbook.
  std::string sheet;
  std::string delimiter;
  /// NUL for none, as for `comment`.
  char quote = '"';
  std::optional<char> escape;
  char comment = '\0';
  /// Whether a quoted field may hold line breaks. By default it may, unless the lines in it look like rows.
  std::optional<bool> multi_line;
  std::optional<bool> ignore_leading_blanks;
  bool ignore_trailing_blanks = false;
  std::string null_value;
  /// Java's patterns.
  std::string date_format;
  std::string timestamp_format;
  std::optional<DateOrder> date_order;
  std::optional<char> decimal_mark;
  /// Lines to pass over at the top of each file.
  std::optional<size_t> skip_rows;
  /// Lines that are not blank to pass over at the end of each file.
  std::optional<size_t> skip_last_rows;
  /// Whether a row that seems to add up the others is data. Otherwise it is an error.
  bool keep_totals = false;
  bool infer_schema = true;
  /// For queries that were written for Spark: what it would leave as text stays text, and numbers get its types.
  bool infers_as_spark = false;
  /// If not empty, a malformed CSV row is kept, with its text in a STRING column of this name.
  std::string corrupt_record_column;
  /// If not empty, a value of CSV or JSON that does not fit its column is NULL there, and is kept in a STRING column of
  /// this name, as part of a JSON object.
  std::string rescued_column;
};

/// Whether messages say --date-format or 'dateFormat'.
enum class OptionStyle : uint8_t { kSql, kFlags };

/// Keys are Spark's option names in any letter case. Throws kInvalidProperty for an unknown key or bad value, with the
/// closest names.
ReadOptions ParseReadOptions(const std::map<std::string, std::string>& options, OptionStyle style = OptionStyle::kSql);

struct ReadOptionSpec {
  std::string_view key;
  std::string_view flag;
  /// What the value is, such as "PATTERN"; empty for true or false.
  std::string_view value;
  std::string_view help;
};
std::span<const ReadOptionSpec> ReadOptionSpecs();

/// "--date-order dmy" or "the option 'dateOrder' = 'dmy'". The value may be left out.
std::string SpellOption(OptionStyle style, std::string_view key, std::string_view value = {});

}  // namespace mlv::formats
