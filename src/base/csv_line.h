#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Single lines of CSV, as `from_csv` and `to_csv` read and write them. formats/csv reads files, by other rules.
namespace mlv {

struct CsvLineFormat {
  std::string separator = ",";
  char quote = '"';
  /// Inside a quoted field, this character marks the next quote as part of the text.
  char escape = '\\';
  /// Whether white space before and after a field is dropped. Reading keeps that within quotes.
  bool trims_start = false;
  bool trims_end = false;

  /// A line break is text like any other. A field that is empty and has no quotes is nothing.
  std::vector<std::optional<std::string>> Split(std::string_view line) const;
  /// Formats one field, and quotes it if it is empty or holds a separator, a quote or a line break.
  std::string Write(std::string_view field) const;
};

/// Appends a field of a CSV file that we write. It is quoted if it is empty or needs it, with inner quotes doubled.
void AppendCsvField(std::string& line, std::string_view field);

}  // namespace mlv
