#pragma once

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

  std::vector<std::string> Split(std::string_view line) const;
  /// Formats one field, and quotes it if it is empty or holds a separator, a quote or a line break.
  std::string Write(std::string_view field) const;
};

/// Appends a field of a CSV file that we write. It is quoted if it is empty or needs it, with inner quotes doubled.
void AppendCsvField(std::string& line, std::string_view field);

}  // namespace mlv
