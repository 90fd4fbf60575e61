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
struct ChunkSurvey {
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
  CsvSurveyor(const CsvContext& csv, size_t file) : csv_(csv), bytes_(csv.text), file_(file), layout_(FindLayout(csv)) {
    all_ = {.end = layout_.start, .profiles = std::vector<ColumnProfile>(layout_.names.size())};
  }

  bool done() const { return all_.end >= bytes_.size(); }

  // Each thread guesses that a row starts after a line break. Where the break proves to be inside quotes, the thread's
  // findings are thrown away and its rows are read again.
  void Advance(size_t threads) {
    std::vector<size_t> starts{all_.end};
    std::vector<std::future<ChunkSurvey>> chunks;
    while (chunks.size() < threads && starts.back() < bytes_.size()) {
      const size_t start = starts.back();
      starts.push_back(StartOfNextLine(bytes_.substr(0, start + kPieceBytes + kLongestRow), start + kPieceBytes));
      chunks.push_back(std::async(chunks.empty() ? std::launch::deferred : std::launch::async,
                                  &CsvSurveyor::SurveyChunk, this, start, starts.back()));
    }
    for (size_t index = 0; index < chunks.size(); ++index) {
      Merge(starts[index] == all_.end ? chunks[index].get() : SurveyChunk(all_.end, starts[index + 1]));
    }
    csv_.bytes.Release(all_.end);
  }

  CsvSurvey Finish() {
    if (all_.blank_rows > 0) csv_.Note("Rows without any value were passed over.");
    if (all_.malformed_rows > 0) {
      csv_.Note(
          fmt::format("Malformed rows are kept, with their text in {}.", Quote(csv_.options().corrupt_record_column)));
    }
    RefuseTotalsAndRemarks(csv_, {.layout = layout_,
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
  bool keeps_malformed_rows() const { return !csv_.options().corrupt_record_column.empty(); }

  ChunkSurvey SurveyChunk(size_t start, size_t end) const {
    ChunkSurvey chunk{.profiles = std::vector<ColumnProfile>(layout_.names.size())};
    RowReader reader(bytes_, start, layout_.dialect);
    while (reader.offset() < end) {
      const CsvRow& row = reader.Read();
      if (layout_.IsBlank(row)) {
        if (row.fields.size() > 1 || row.fields.size() == layout_.most_fields) ++chunk.blank_rows;
        continue;
      }
      ++chunk.rows;
      if (!csv_.options().multi_line.has_value() && HasStrayQuotes(row, layout_.dialect)) {
        chunk.stray_quotes = row.start;
        break;
      }
      if (layout_.FaultOf(row) == RowFault::kNone) {
        AddValues(row, chunk);
        continue;
      }
      ++chunk.malformed_rows;
      if (keeps_malformed_rows() && row.fault != RowFault::kTooLong) continue;
      chunk.refused_row = row.start;
      break;
    }
    chunk.end = reader.offset();
    return chunk;
  }

  void AddValues(const CsvRow& row, ChunkSurvey& chunk) const {
    const std::string& null_value = csv_.options().null_value;
    const size_t count = std::min(row.fields.size(), chunk.profiles.size());
    for (size_t index = 0; index < count; ++index) {
      if (row.fields[index] != null_value) chunk.profiles[index].Add(row.fields[index], row.start, csv_.dates);
    }
    if (!chunk.first_row) chunk.first_row = row.start;
    chunk.last_rows.push_back(row.start);
    KeepOnlyLastRows(chunk.last_rows);
  }

  void Merge(const ChunkSurvey& chunk) {
    if (chunk.refused_row) RefuseRow(csv_.bytes, *chunk.refused_row, layout_, csv_.inspection.request().option_style);
    if (chunk.stray_quotes) RefuseStrayQuotes(csv_, *chunk.stray_quotes);
    if (chunk.rows > 0) pieces_.push_back({.file = file_, .start = all_.end, .end = chunk.end});
    csv_.inspection.Advance(chunk.end - all_.end);
    all_.end = chunk.end;
    for (size_t index = 0; index < all_.profiles.size(); ++index) all_.profiles[index].Merge(chunk.profiles[index]);
    all_.rows += chunk.rows;
    all_.blank_rows += chunk.blank_rows;
    all_.malformed_rows += chunk.malformed_rows;
    if (!all_.first_row) all_.first_row = chunk.first_row;
    Append(all_.last_rows, chunk.last_rows);
    KeepOnlyLastRows(all_.last_rows);
  }

  const CsvContext& csv_;
  std::string_view bytes_;
  size_t file_;
  Layout layout_;
  ChunkSurvey all_;
  std::vector<Piece> pieces_;
};

}  // namespace

CsvSurvey SurveyCsv(const CsvContext& csv, size_t file) {
  const size_t threads = csv.text.size() > kPieceBytes ? CountThreads(csv.inspection.database()) : 1;
  CsvSurveyor surveyor(csv, file);
  while (!surveyor.done()) surveyor.Advance(threads);
  return surveyor.Finish();
}

}  // namespace mlv::formats
