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
  /// The name of the sheet to read from a workbook.
  std::string sheet;
  std::string delimiter;
  /// The quote character. NUL means none, here and for `comment`.
  char quote = '"';
  std::optional<char> escape;
  char comment = '\0';
  /// Whether a quoted field may hold line breaks. By default it may, unless the lines in it look like rows.
  std::optional<bool> multi_line;
  std::optional<bool> ignore_leading_blanks;
  bool ignore_trailing_blanks = false;
  std::string null_value;
  /// The patterns of dates and timestamps, in Java's notation.
  std::string date_format;
  std::string timestamp_format;
  std::optional<DateOrder> date_order;
  std::optional<char> decimal_mark;
  /// The number of lines to skip at the top of each file.
  std::optional<size_t> skip_rows;
  /// The number of lines to skip at the end of each file, not counting blank ones.
  std::optional<size_t> skip_last_rows;
  /// Whether a row that seems to add up the others is data. Otherwise it is an error.
  bool keep_totals = false;
  bool infer_schema = true;
  /// Whether to infer as Spark does, for queries that were written for it: what it would leave as text stays text, and
  /// numbers get its types.
  bool infers_as_spark = false;
  /// If not empty, a malformed CSV row is kept, with its text in a STRING column of this name.
  std::string corrupt_record_column;
  /// If not empty, a value of CSV or JSON that does not fit its column is NULL there, and is kept in a STRING column of
  /// this name, as part of a JSON object.
  std::string rescued_column;
};

/// Whether messages say --date-format or 'dateFormat'.
enum class OptionStyle : uint8_t { kSql, kFlags };

/// Parses options whose keys are Spark's names in any letter case. Throws kInvalidProperty for a bad value, or for an
/// unknown key with the closest names.
ReadOptions ParseReadOptions(const std::map<std::string, std::string>& options, OptionStyle style = OptionStyle::kSql);

struct ReadOptionSpec {
  std::string_view key;
  std::string_view flag;
  /// The placeholder for the value in help texts, such as "PATTERN". Empty for an option that is true or false.
  std::string_view value;
  std::string_view help;
};
std::span<const ReadOptionSpec> ReadOptionSpecs();

/// Spells an option as "--date-order dmy" or "the option 'dateOrder' = 'dmy'". The value may be left out.
std::string SpellOption(OptionStyle style, std::string_view key, std::string_view value = {});

}  // namespace mlv::formats
