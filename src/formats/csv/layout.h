#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/row_reader.h"
#include "formats/csv/sample.h"
#include "formats/inspection.h"
#include "formats/values/date_reader.h"

// How a CSV file is laid out, as the options say or its first rows show.
namespace mlv::formats {

struct Layout {
  Dialect dialect;
  /// Where the rows of data start and end.
  size_t start = 0;
  size_t end = 0;
  /// The header as the file has it. Empty if it has none.
  std::vector<std::string> header;
  /// The names of the columns. A column without one has an empty string.
  std::vector<std::string> names;
  /// The range of the number of fields in a well-formed row. Fields beyond the names must be empty.
  size_t least_fields = 0;
  size_t most_fields = 0;

  /// Whether a row is skipped as blank. In a file of one column, "" is a row and not blank.
  bool IsBlank(const CsvRow& row) const { return row.IsBlank() && !(row.has_quotes && most_fields == 1); }
  RowFault FaultOf(const CsvRow& row) const;
};

/// A CSV file whose layout is being found, with the inspection that it belongs to.
struct CsvContext {
  Inspection& inspection;
  const DataFile& file;
  const FileBytes& bytes;
  /// The file's bytes, without the lines at its end that the options skip.
  std::string_view text;
  const DateReader& dates;

  const ReadOptions& options() const { return inspection.options(); }
  void Note(const std::string& sentence) const { inspection.Note(file, sentence); }
};

Layout FindLayout(const CsvContext& csv);

/// Finds the file's dialect, and sets `offset` to after a `sep=` line, the lines that the options skip, and comments.
Dialect FindDialect(const CsvContext& csv, size_t& offset);

/// Returns the offset of the table, after any lines of comments at `offset`. `guess_dialect` gives the dialect of the
/// rows from an offset on. Throws kInvalidFile for a line that could be either a comment or a row.
size_t SkipComments(const CsvContext& csv, size_t offset, const std::function<Dialect(size_t)>& guess_dialect);

/// What the first row of a sample holds, judging only by its numbers, dates and booleans and those below it.
enum class FirstRow : uint8_t { kNames, kValues, kUnknown };
FirstRow ClassifyFirstRow(const CsvContext& csv, const Sample& sample);

/// Removes the rows that stand above the header.
void DropTitle(const CsvContext& csv, Sample& sample);
/// Throws kInvalidFile where the first row could be either names or values.
bool HasHeader(const CsvContext& csv, const Sample& sample);

/// Whether the quotes around some field of the row more likely belong to two values, with whole rows between them.
bool HasStrayQuotes(const CsvRow& row, const Dialect& dialect);
[[noreturn]] void RefuseStrayQuotes(const CsvContext& csv, size_t offset);

/// Throws the error for the malformed row at `offset`.
[[noreturn]] void RefuseRow(const FileBytes& bytes, size_t offset, const Layout& layout, OptionStyle style);

}  // namespace mlv::formats
