#include "formats/csv/footer.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "base/text.h"
#include "formats/csv/totals.h"

namespace mlv::formats {
namespace {

// Neither a label nor a number is longer.
constexpr size_t kLongestCell = 200;

std::string_view WithoutBlankEnd(std::string_view text) {
  return text.substr(0, text.find_last_not_of(" \t\r\n,;|\"") + 1);
}

/// Takes the counts and sums of `part` out of those of `whole`.
void RemoveCounts(ColumnProfile& whole, const ColumnProfile& part) {
  whole.total -= part.total;
  for (size_t reading = 0; reading < 2; ++reading) {
    NumberExtent& numbers = whole.numbers.at(reading);
    numbers.count -= part.numbers.at(reading).count;
    numbers.addends -= part.numbers.at(reading).addends;
    numbers.sum -= part.numbers.at(reading).sum;
    whole.dates.at(reading) -= part.dates.at(reading);
  }
}

/// Whether the row is a line of text in the first column, which a spreadsheet has padded with delimiters.
bool LooksLikeRemark(const ComparedRow& row) {
  constexpr size_t kWordsOfSentence = 5;
  const ComparedCell& start = row.cells[0];
  const std::span rest = std::span(row.cells).subspan(1);
  const auto is_always_filled = [&](const ComparedCell& cell) { return cell.others.total == row.other_rows; };
  if (row.other_rows < 2 || !start.is_text() || !std::ranges::all_of(rest, &ComparedCell::is_blank) ||
      std::ranges::none_of(rest, is_always_filled)) {
    return false;
  }
  return start.is_in_typed_column() || start.text.find(": ") != std::string::npos ||
         Split(Trim(start.text), ' ').size() >= kWordsOfSentence;
}

class FooterFinder {
 public:
  FooterFinder(const CsvContext& csv, const SurveyedRows& rows) : csv_(csv), rows_(rows) {
    for (const size_t offset : rows.last) last_rows_.push_back(ReadCells(offset));
  }

  void Examine() const {
    const ReadOptions& options = csv_.options();
    std::optional<size_t> remark;
    size_t full_rows_below = 0;
    const bool seeks_remarks = !options.skip_last_rows && options.corrupt_record_column.empty();
    for (size_t index = last_rows_.size(); index-- > 0;) {
      const ComparedRow row = Compare(last_rows_[index], index, index + 1);
      // A row of averages may follow the totals. Any more rows are data, which must not be skipped with them.
      if (!options.keep_totals && LooksLikeTotals(row)) RefuseTotals(rows_.last[index], full_rows_below <= 1);
      if (!options.keep_totals && row.is_last && IsLabelledAsTotals(row)) {
        csv_.Note("The last row is named like a sum, but is not that of the others. It is data.");
      }
      full_rows_below += IsLoneCell(row) ? 0 : 1;
      if (seeks_remarks && full_rows_below == 0 && LooksLikeRemark(row)) remark = rows_.last[index];
    }
    if (remark) RefuseRemark(*remark);
    if (options.keep_totals) return;
    ExamineFirstRow();
    if (const std::optional<size_t> labelled = FindEarlyLabel()) ExamineSubtotal(*labelled);
  }

 private:
  using Cells = std::vector<ComparedCell>;

  static bool IsLoneCell(const ComparedRow& row) {
    return std::ranges::all_of(std::span(row.cells).subspan(1), &ComparedCell::is_blank);
  }

  Cells ReadCells(size_t offset) const {
    RowReader reader(csv_.text, offset, rows_.layout.dialect);
    const CsvRow& row = reader.Read();
    Cells cells(rows_.profiles.size());
    for (size_t column = 0; column < std::min(cells.size(), row.fields.size()); ++column) {
      if (row.fields[column] == csv_.options().null_value) continue;
      cells[column].text = ToValidUtf8(row.fields[column].substr(0, kLongestCell));
      cells[column].own.Add(row.fields[column], offset, csv_.dates);
    }
    return cells;
  }

  /// Compares a row with all others, except `last_rows_` from `first_below` on. Its neighbours are `last_rows_` before
  /// `end_of_neighbours`.
  ComparedRow Compare(Cells cells, size_t end_of_neighbours, size_t first_below) const {
    const std::span below = std::span(last_rows_).subspan(first_below);
    for (size_t column = 0; column < cells.size(); ++column) {
      ComparedCell& cell = cells[column];
      cell.others = rows_.profiles[column];
      RemoveCounts(cell.others, cell.own);
      for (const Cells& row : below) RemoveCounts(cell.others, row[column].own);
      for (const Cells& row : std::span(last_rows_).first(end_of_neighbours)) {
        for (const NumberExtent& number : row[column].own.numbers) cell.neighbours.push_back(number.sum);
      }
    }
    return {.cells = std::move(cells), .other_rows = rows_.count - 1 - std::ssize(below), .is_last = below.empty()};
  }

  void ExamineFirstRow() const {
    if (rows_.count < 3) return;
    ComparedRow row = Compare(ReadCells(rows_.first), last_rows_.size(), last_rows_.size());
    row.is_last = false;
    if (LooksLikeTotals(row)) RefuseTotals(rows_.first, /*ends_table=*/false);
  }

  /// Finds the first row that starts with a label of totals. A report with subtotals has one near its top.
  std::optional<size_t> FindEarlyLabel() const {
    constexpr size_t kRowsSearched = 300;
    RowReader reader(csv_.text, rows_.first, rows_.layout.dialect);
    for (size_t count = 0; count < kRowsSearched && reader.offset() < csv_.text.size(); ++count) {
      const CsvRow& row = reader.Read();
      const auto label = std::ranges::find_if_not(row.fields, &std::string_view::empty);
      if (label != row.fields.end() && label->size() <= kLongestCell && IsLabelOfTotals(*label)) return row.start;
    }
    return std::nullopt;
  }

  void ExamineSubtotal(size_t offset) const {
    ComparedRow subtotal{.cells = ReadCells(offset)};
    for (RowReader reader(csv_.text, rows_.first, rows_.layout.dialect); reader.offset() < offset;) {
      const CsvRow& row = reader.Read();
      for (size_t column = 0; column < std::min(subtotal.cells.size(), row.fields.size()); ++column) {
        if (row.fields[column] != csv_.options().null_value)
          subtotal.cells[column].others.Add(row.fields[column], row.start, csv_.dates);
      }
    }
    if (HasSumOfOthers(subtotal)) RefuseTotals(offset, /*ends_table=*/false);
  }

  /// Spells the option that skips the lines from `offset` on.
  std::string SkipOption(size_t offset) const {
    size_t lines = 0;
    for (std::string_view rest = csv_.bytes.view().substr(offset); !WithoutBlankEnd(rest).empty(); ++lines) {
      rest = WithoutLastLines(rest, 1);
    }
    return csv_.inspection.Option("skipLastRows", std::to_string(lines));
  }

  [[noreturn]] void RefuseTotals(size_t offset, bool ends_table) const {
    const std::string removal = ends_table ? fmt::format("To end the table above it, give {}.", SkipOption(offset))
                                           : "Remove such rows from the file.";
    csv_.bytes.RefuseAt(
        offset, "this row seems to hold the totals of other rows",
        fmt::format("{} To read it as data, give {}.", removal, csv_.inspection.Option("keepTotals", "true")));
  }

  [[noreturn]] void RefuseRemark(size_t offset) const {
    csv_.bytes.RefuseAt(offset, "this row seems to be a remark below the table",
                        fmt::format("To end the table above it, give {}. To read it as data, give {}.",
                                    SkipOption(offset), csv_.inspection.Option("skipLastRows", "0")));
  }

  const CsvContext& csv_;
  const SurveyedRows& rows_;
  std::vector<Cells> last_rows_;
};

}  // namespace

std::string_view WithoutLastLines(std::string_view text, size_t count) {
  for (; count > 0 && !text.empty(); --count) {
    text = text.substr(0, WithoutBlankEnd(text).find_last_of("\r\n") + 1);
  }
  return text;
}

void RefuseTotalsAndRemarks(const CsvContext& csv, const SurveyedRows& rows) {
  if (rows.count > 1 && !rows.profiles.empty()) FooterFinder(csv, rows).Examine();
}

}  // namespace mlv::formats
