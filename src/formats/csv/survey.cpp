#include "formats/csv/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <future>
#include <optional>

#include "base/append.h"
#include "base/text.h"
#include "duck/database.h"
#include "formats/csv/footer.h"
#include "formats/limits.h"

namespace mlv::formats {
namespace {

/// What was found in the rows that start within one range of bytes.
struct Stretch {
  size_t end = 0;
  std::vector<ColumnProfile> profiles;
  int64_t rows = 0;
  /// Empty lines count only if they could be rows of NULL.
  int64_t blank_rows = 0;
  int64_t malformed_rows = 0;
  /// The offset of the row at which reading stopped, because it is malformed or has ambiguous quotes.
  std::optional<size_t> refused_row;
  std::optional<size_t> stray_quotes;
  /// The offset of the first well-formed row, and those of the last few.
  std::optional<size_t> first_row;
  std::vector<size_t> last_rows;
};

void KeepOnlyLastRows(std::vector<size_t>& offsets) {
  if (offsets.size() > kLastRowsExamined) offsets.erase(offsets.begin(), offsets.end() - kLastRowsExamined);
}

size_t CountThreads(duck::Database& database) {
  return static_cast<size_t>(
      duck::Connection(database).Query("SELECT CAST(current_setting('threads') AS BIGINT)")[0][0].integer());
}

class CsvSurveyor {
 public:
  CsvSurveyor(const CsvHead& head, size_t file)
      : head_(head), bytes_(head.text), file_(file), layout_(FindLayout(head)) {
    all_ = {.end = layout_.start, .profiles = std::vector<ColumnProfile>(layout_.names.size())};
  }

  bool done() const { return all_.end >= bytes_.size(); }

  // Each thread guesses that a row starts after a line break. Where the break proves to be inside quotes, the thread's
  // findings are thrown away and its rows are read again.
  void Advance(size_t threads) {
    std::vector<size_t> starts{all_.end};
    std::vector<std::future<Stretch>> stretches;
    while (stretches.size() < threads && starts.back() < bytes_.size()) {
      const size_t start = starts.back();
      starts.push_back(StartOfNextLine(bytes_.substr(0, start + kPieceBytes + kLongestRow), start + kPieceBytes));
      stretches.push_back(std::async(stretches.empty() ? std::launch::deferred : std::launch::async,
                                     &CsvSurveyor::ReadStretch, this, start, starts.back()));
    }
    for (size_t index = 0; index < stretches.size(); ++index) {
      Absorb(starts[index] == all_.end ? stretches[index].get() : ReadStretch(all_.end, starts[index + 1]));
    }
    head_.bytes.Release(all_.end);
  }

  CsvSurvey Finish() {
    if (all_.blank_rows > 0) head_.Note("Rows without any value were passed over.");
    if (all_.malformed_rows > 0) {
      head_.Note(
          fmt::format("Malformed rows are kept, with their text in {}.", Quote(head_.options().corrupt_record_column)));
    }
    RefuseTotalsAndRemarks(head_, {.layout = layout_,
                                   .profiles = all_.profiles,
                                   .count = all_.rows - all_.malformed_rows,
                                   .first = all_.first_row.value_or(0),
                                   .last = all_.last_rows});
    return {.layout = std::move(layout_),
            .profiles = std::move(all_.profiles),
            .pieces = std::move(pieces_),
            .rows = all_.rows};
  }

 private:
  bool keeps_malformed_rows() const { return !head_.options().corrupt_record_column.empty(); }

  Stretch ReadStretch(size_t start, size_t end) const {
    Stretch stretch{.profiles = std::vector<ColumnProfile>(layout_.names.size())};
    RowReader reader(bytes_, start, layout_.dialect);
    while (reader.offset() < end) {
      const CsvRow& row = reader.Read();
      if (layout_.IsBlank(row)) {
        if (row.fields.size() > 1 || row.fields.size() == layout_.most_fields) ++stretch.blank_rows;
        continue;
      }
      ++stretch.rows;
      if (!head_.options().multi_line.has_value() && HasStrayQuotes(row, layout_.dialect)) {
        stretch.stray_quotes = row.start;
        break;
      }
      if (layout_.FaultOf(row) == RowFault::kNone) {
        AddValues(row, stretch);
        continue;
      }
      ++stretch.malformed_rows;
      if (keeps_malformed_rows() && row.fault != RowFault::kTooLong) continue;
      stretch.refused_row = row.start;
      break;
    }
    stretch.end = reader.offset();
    return stretch;
  }

  void AddValues(const CsvRow& row, Stretch& stretch) const {
    const std::string& null_value = head_.options().null_value;
    const size_t count = std::min(row.fields.size(), stretch.profiles.size());
    for (size_t index = 0; index < count; ++index) {
      if (row.fields[index] != null_value) stretch.profiles[index].Add(row.fields[index], row.start, head_.dates);
    }
    if (!stretch.first_row) stretch.first_row = row.start;
    stretch.last_rows.push_back(row.start);
    KeepOnlyLastRows(stretch.last_rows);
  }

  void Absorb(const Stretch& stretch) {
    if (stretch.refused_row)
      RefuseRow(head_.bytes, *stretch.refused_row, layout_, head_.inspection.request().option_style);
    if (stretch.stray_quotes) RefuseStrayQuotes(head_, *stretch.stray_quotes);
    if (stretch.rows > 0) pieces_.push_back({.file = file_, .start = all_.end, .end = stretch.end});
    head_.inspection.Advance(stretch.end - all_.end);
    all_.end = stretch.end;
    for (size_t index = 0; index < all_.profiles.size(); ++index) all_.profiles[index].Merge(stretch.profiles[index]);
    all_.rows += stretch.rows;
    all_.blank_rows += stretch.blank_rows;
    all_.malformed_rows += stretch.malformed_rows;
    if (!all_.first_row) all_.first_row = stretch.first_row;
    Append(all_.last_rows, stretch.last_rows);
    KeepOnlyLastRows(all_.last_rows);
  }

  const CsvHead& head_;
  std::string_view bytes_;
  size_t file_;
  Layout layout_;
  Stretch all_;
  std::vector<Piece> pieces_;
};

}  // namespace

CsvSurvey SurveyCsv(const CsvHead& head, size_t file) {
  const size_t threads = head.text.size() > kPieceBytes ? CountThreads(head.inspection.database()) : 1;
  CsvSurveyor surveyor(head, file);
  while (!surveyor.done()) surveyor.Advance(threads);
  return surveyor.Finish();
}

}  // namespace mlv::formats
