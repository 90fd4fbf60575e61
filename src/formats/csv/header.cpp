#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <set>
#include <span>

#include "base/text.h"
#include "base/value_text.h"
#include "formats/column_set.h"
#include "formats/csv/layout.h"

namespace mlv::formats {
namespace {

using SampleRows = std::span<const SampleRow>;

enum class CellKind : uint8_t { kBlank, kText, kNumber, kDate, kBoolean };

/// Returns the kind that most of a column's cells have.
CellKind KindOfCells(SampleRows rows, size_t column, const DateReader& dates) {
  ColumnProfile profile;
  for (const SampleRow& row : rows) {
    if (column < row.fields.size()) profile.Add(row.fields[column], 0, dates);
  }
  if (profile.total == 0) return CellKind::kBlank;
  // A column may well be named INF.
  const bool is_word = profile.total == 1 && profile.numbers[0].has_specials;
  if (profile.MostNumbers() * 2 > profile.total && !is_word) return CellKind::kNumber;
  if (profile.MostDates() * 2 > profile.total) return CellKind::kDate;
  return profile.booleans * 2 > profile.total ? CellKind::kBoolean : CellKind::kText;
}

/// How the first of some rows compares with those below it.
struct Contrast {
  /// The number of cells whose kind differs from the numbers, dates or booleans below them.
  size_t names = 0;
  /// The columns of the other cells that are not text.
  std::vector<size_t> values;

  Contrast(SampleRows rows, const DateReader& dates) {
    for (size_t column = 0; column < rows[0].fields.size(); ++column) {
      const CellKind own = KindOfCells(rows.first(1), column, dates);
      const CellKind below = KindOfCells(rows.subspan(1), column, dates);
      if (own != CellKind::kBlank && below > CellKind::kText && own != below) {
        ++names;
      } else if (own > CellKind::kText) {
        values.push_back(column);
      }
    }
  }
};

bool IsYear(std::string_view text) {
  const int64_t number = ParseInteger(text).value_or(0);
  return number >= 1900 && number <= 2100;
}

/// Whether the cells count upwards, as the years in a header do.
bool CountUp(const SampleRow& row, const std::vector<size_t>& columns) {
  return columns.size() >= 2 && std::ranges::adjacent_find(columns, [&](size_t left, size_t right) {
                                  const std::optional<int64_t> later = ParseInteger(row.fields[right]);
                                  return later.value_or(0) < 1 || ParseInteger(row.fields[left]) != *later - 1;
                                }) == columns.end();
}

/// Replaces each digit with 9, and each letter with A or a.
std::string PatternOfText(std::string text) {
  for (char& byte : text) {
    const auto character = static_cast<unsigned char>(byte);
    if (std::isalpha(character) != 0) byte = std::isupper(character) != 0 ? 'A' : 'a';
    if (IsDigit(byte)) byte = '9';
  }
  return text;
}

/// Whether the first cell of a column of text looks like one more of its values.
bool ResemblesCellsBelow(SampleRows rows, size_t column) {
  const std::string& cell = rows[0].fields[column];
  const std::string pattern = PatternOfText(cell);
  size_t filled = 0;
  size_t alike = 0;
  for (const SampleRow& row : rows.subspan(1)) {
    if (column >= row.fields.size() || Trim(row.fields[column]).empty() || row.fields == rows[0].fields) continue;
    if (row.fields[column] == cell) return true;
    ++filled;
    alike += PatternOfText(row.fields[column]) == pattern ? 1 : 0;
  }
  if (Trim(cell).empty() || cell.find('@') != std::string::npos) return filled > 0;
  const bool is_code = pattern.size() > 1 && pattern.find('a') == std::string::npos && cell != "ID";
  return is_code && filled >= 2 && alike == filled;
}

size_t CountGivenNames(const InputRequest& request, const SampleRow& row) {
  std::set<std::string> keys = NameKeys(FieldNames(request.declared));
  keys.merge(NameKeys(FieldNames(request.known)));
  return static_cast<size_t>(
      std::ranges::count_if(row.fields, [&](const std::string& cell) { return keys.contains(NameKey(cell)); }));
}

/// Guesses whether a first row that has numbers, dates or booleans is a header.
std::optional<bool> GuessHeaderWithValues(const Sample& sample, const Contrast& contrast) {
  const SampleRow& first = sample[0];
  const bool has_label = contrast.values[0] > 0;
  const bool are_years =
      has_label && std::ranges::all_of(contrast.values, [&](size_t column) { return IsYear(first.fields[column]); });
  if (are_years && (contrast.names > 0 || CountUp(first, contrast.values))) return true;
  const size_t column = contrast.values[0];
  const bool has_years_below =
      sample.size() > 1 && column < sample[1].fields.size() && IsYear(sample[1].fields[column]);
  const bool may_be_periods =
      (are_years && !has_years_below) || (has_label && contrast.values.size() > 2 && CountUp(first, contrast.values));
  return contrast.names > 0 || may_be_periods ? std::nullopt : std::optional(false);
}

/// Guesses whether the first row is a header. Returns nothing if the rows do not tell.
std::optional<bool> GuessHeader(const InputRequest& request, const Sample& sample, const Contrast& contrast) {
  const SampleRow& first = sample[0];
  const size_t given_names = CountGivenNames(request, first);
  if (given_names * 2 > first.Filled() || (given_names > 0 && contrast.values.empty())) return true;
  if (!contrast.values.empty()) return GuessHeaderWithValues(sample, contrast);
  // A row that names few of the columns may be a title above rows without a header.
  if (sample.size() > 1 && first.Filled() * 2 < sample[1].Filled()) return std::nullopt;
  if (contrast.names > 0) return true;
  if (!request.known.empty() && request.known[0].name == "_c0") return false;
  if (request.declared.size() == first.fields.size()) return std::nullopt;
  for (size_t column = 0; column < first.fields.size(); ++column) {
    if (ResemblesCellsBelow(sample, column)) return std::nullopt;
  }
  return true;
}

/// Finds the first row with as many filled cells as any. Its first cell may be blank, as it is above row labels.
size_t FindFirstFullRow(const Sample& sample) {
  const size_t width = FindCommonWidth(sample).width;
  size_t most = 0;
  for (const SampleRow& row : sample) most = std::max(most, row.fields.size() == width ? row.Filled() : 0);
  const auto is_full = [&](const SampleRow& row) {
    return row.has_fault || row.Filled() + (Trim(row.fields[0]).empty() && row.Filled() > 1 ? 1 : 0) >= most;
  };
  return static_cast<size_t>(std::ranges::find_if(sample, is_full) - sample.begin());
}

/// Whether the rows before `header` are too unlike a table's to be its header or its rows.
bool IsTitle(const CsvContext& csv, const Sample& sample, size_t header) {
  const SampleRows above = SampleRows(sample).first(header);
  const SampleRow& names = sample[header];
  const Contrast contrast(SampleRows(sample).subspan(header), csv.dates);
  const auto is_year = [&](size_t column) { return IsYear(names.fields[column]); };
  if (names.has_fault || !std::ranges::all_of(contrast.values, is_year)) return false;
  if (contrast.names > 0) return true;
  const auto is_short = [&](const SampleRow& row) {
    return row.Filled() * 2 <= names.Filled() || (row.Filled() == 2 && row.fields.size() != names.fields.size());
  };
  const auto is_padded_line = [&](const SampleRow& row) { return row.Filled() == 1 && row.fields.size() > 2; };
  if (!contrast.values.empty() && !CountUp(names, contrast.values)) return false;
  return names.follows_blank_row ? std::ranges::all_of(above, is_short) : std::ranges::all_of(above, is_padded_line);
}

}  // namespace

FirstRow ClassifyFirstRow(const CsvContext& csv, const Sample& sample) {
  const Contrast contrast(sample, csv.dates);
  if (contrast.names == 0 && contrast.values.empty()) return FirstRow::kUnknown;
  const std::optional<bool> has_names = contrast.values.empty() ? true : GuessHeaderWithValues(sample, contrast);
  if (!has_names) return FirstRow::kUnknown;
  return *has_names ? FirstRow::kNames : FirstRow::kValues;
}

void DropTitle(const CsvContext& csv, Sample& sample) {
  constexpr size_t kLongestTitle = 20;
  const ReadOptions& options = csv.options();
  if (options.skip_rows || options.header == false) return;
  const size_t header = FindFirstFullRow(sample);
  if (header == 0 || header > kLongestTitle || header == sample.size() || !IsTitle(csv, sample, header)) return;
  csv.Note(fmt::format("The header is on line {}; what stands above it was taken for a title.",
                       csv.bytes.LineAt(sample[header].start)));
  sample.erase(sample.begin(), sample.begin() + static_cast<std::ptrdiff_t>(header));
}

bool HasHeader(const CsvContext& csv, const Sample& sample) {
  const Inspection& inspection = csv.inspection;
  const std::optional<bool> given = inspection.options().header;
  if (given == true) return true;
  const Contrast contrast(sample, csv.dates);
  if (given == false) {
    if (contrast.values.empty() && (contrast.names > 0 || CountGivenNames(inspection.request(), sample[0]) > 0)) {
      csv.Note(fmt::format("The first row looks like a header, and was read as data. If it is one, give {}.",
                           inspection.Option("header", "true")));
    }
    return false;
  }
  const std::optional<bool> guess = GuessHeader(inspection.request(), sample, contrast);
  if (!guess) {
    csv.bytes.RefuseAt(
        sample[0].start, "this row may name the columns or hold values",
        fmt::format("Give {} or {}. For a title above the header, give {}.", inspection.Option("header", "true"),
                    inspection.Option("header", "false"), inspection.Option("skipRows")));
  }
  if (!*guess) csv.Note("The first row holds values, so there is no header.");
  return *guess;
}

}  // namespace mlv::formats
