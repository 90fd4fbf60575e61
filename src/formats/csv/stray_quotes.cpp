// A program that never quotes may write a value that starts with a quote, and some rows later one that ends with a
// quote. That is valid CSV too, in which all rows between the two are one field.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/csv/layout.h"
#include "formats/values/value_reader.h"

namespace mlv::formats {
namespace {

bool HasLineBreak(std::string_view text) {
  return text.find('\n') != std::string_view::npos || text.find('\r') != std::string_view::npos;
}

bool StartsAsNumber(std::string_view cell) {
  return !cell.empty() && (IsDigit(cell[0]) || (cell[0] == '-' && cell.size() > 1 && IsDigit(cell[1])));
}

/// How well the lines of one quoted field would continue the table if the quotes were ordinary characters.
class SwallowedLines {
 public:
  SwallowedLines(const CsvRow& row, size_t column, const Dialect& dialect) : row_(row), column_(column) {
    const Dialect unquoted{.delimiter = dialect.delimiter, .quote = '\0'};
    const std::string_view field = row.fields[column];
    const size_t last_line = field.find_last_of("\r\n") + 1;
    const size_t width = row.fields.size();
    RowReader reader(field, 0, unquoted);
    // The first line ends the row that has the opening quote, and the last starts the row that has the closing one.
    const size_t first_cells = CountCells(reader.Read(), column);
    if (first_cells < width - column) return;
    size_t lines = 0;
    size_t whole_rows = 0;
    while (reader.offset() < last_line) {
      const CsvRow& line = reader.Read();
      lines += line.text.empty() ? 0 : 1;
      whole_rows += CountCells(line, 0) == width ? 1 : 0;
    }
    const size_t last_cells = last_line == field.size() ? 1 : CountCells(reader.Read(), 0);
    // Whole rows in between make up for a delimiter within one of the two values.
    has_shape_of_rows_ = lines == 0 ? first_cells == width - column && last_cells == column + 1
                                    : whole_rows * 2 > lines && last_cells > column;
    // An address or a list may have the right count of commas by chance, which tabs hardly do.
    is_text_ = dialect.delimiter != "\t" && (text_among_numbers_ * 2 > numeric_cells_ ||
                                             (!dialect.trims_leading && cells_after_blank_ == later_cells_));
  }

  bool LookLikeRows() const { return has_shape_of_rows_ && !is_text_; }

 private:
  /// Also compares the line's cells with the row's, from the column `first` on.
  size_t CountCells(const CsvRow& line, size_t first) {
    for (size_t index = 0; index < std::min(line.fields.size(), row_.fields.size() - first); ++index) {
      later_cells_ += index > 0 ? 1 : 0;
      cells_after_blank_ += index > 0 && line.fields[index].starts_with(' ') ? 1 : 0;
      const std::string_view cell = TrimBlanks(line.fields[index]);
      if (first + index == column_ || cell.empty() || !StartsAsNumber(row_.fields[first + index])) continue;
      ++numeric_cells_;
      text_among_numbers_ += StartsAsNumber(cell) ? 0 : 1;
    }
    return line.fields.size();
  }

  const CsvRow& row_;
  size_t column_;
  /// The cells that follow a delimiter, and those of them that start with a blank, as in a sentence.
  size_t later_cells_ = 0;
  size_t cells_after_blank_ = 0;
  /// The cells in columns where the row itself has a number or a date, and those of them that are neither.
  size_t numeric_cells_ = 0;
  size_t text_among_numbers_ = 0;
  bool has_shape_of_rows_ = false;
  bool is_text_ = false;
};

}  // namespace

bool HasStrayQuotes(const CsvRow& row, const Dialect& dialect) {
  if (!row.has_quotes || row.fields.size() < 2 || !HasLineBreak(row.text)) return false;
  for (size_t column = 0; column < row.fields.size(); ++column) {
    const std::string_view field = row.fields[column];
    if (HasLineBreak(field) && SwallowedLines(row, column, dialect).LookLikeRows()) return true;
  }
  return false;
}

void RefuseStrayQuotes(const CsvContext& csv, size_t offset) {
  const bool is_load = csv.inspection.request().option_style == OptionStyle::kFlags;
  csv.bytes.RefuseAt(
      offset, "a quote opens a field that runs over the next lines, but they look like rows of their own",
      fmt::format("If quotes are ordinary characters in this file, give {} {}''. If the field does hold "
                  "these lines, give {}.",
                  csv.inspection.Option("quote"), is_load ? "" : "= ", csv.inspection.Option("multiLine", "true")));
}

}  // namespace mlv::formats
