#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/row_reader.h"

namespace mlv::formats {

struct SampleRow {
  size_t start = 0;
  /// Where the next row starts.
  size_t end = 0;
  std::vector<std::string> fields;
  bool has_quotes = false;
  bool has_fault = false;
  bool follows_blank_row = false;

  /// How many fields are not blank.
  size_t Filled() const;
};

/// The first rows that are not blank, from which a file's layout is found.
using Sample = std::vector<SampleRow>;
Sample ReadSample(std::string_view bytes, size_t offset, const Dialect& dialect);

/// The most common number of fields above 1, and how many rows have it.
struct CommonWidth {
  size_t width = 1;
  size_t rows = 0;
};
CommonWidth FindCommonWidth(const Sample& sample);

}  // namespace mlv::formats
