#pragma once

#include <string>
#include <string_view>
#include <vector>

// One line of CSV as `from_csv` and `to_csv` have it. Files are read by formats/csv, which follows other rules.
namespace mlv {

struct CsvLineFormat {
  std::string separator = ",";
  char quote = '"';
  /// Within quotes, it comes before a quote that is part of the text.
  char escape = '\\';

  std::vector<std::string> Split(std::string_view line) const;
  /// In quotes if it needs them.
  std::string Write(std::string_view field) const;
};

/// A field of a file that we write, in quotes if it is empty or needs them. A quote within is doubled.
void AppendCsvField(std::string& line, std::string_view field);

}  // namespace mlv
