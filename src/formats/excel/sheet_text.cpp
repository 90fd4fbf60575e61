#include "formats/excel/sheet_text.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/csv_line.h"
#include "base/text.h"
#include "formats/excel/workbook.h"

namespace mlv::formats {
namespace {

/// The number of rows among which a title is looked for.
constexpr size_t kFirstRows = 30;

struct SheetSurvey {
  const Workbook::Sheet* sheet = nullptr;
  std::vector<SheetRow> first_rows;
  /// For each column, the last row in which it has a value, or 0.
  std::vector<size_t> last_rows;
};

SheetSurvey SurveySheet(const Workbook& workbook, const Workbook::Sheet& sheet) {
  SheetSurvey survey{.sheet = &sheet};
  workbook.Read(sheet, [&](const SheetRow& row) {
    if (survey.first_rows.size() < kFirstRows) survey.first_rows.push_back(row);
    survey.last_rows.resize(std::max(survey.last_rows.size(), row.cells.back().column + 1));
    for (const SheetCell& cell : row.cells) survey.last_rows[cell.column] = row.number;
  });
  return survey;
}

SheetSurvey ChooseSheet(Inspection& inspection, const DataFile& file, const Workbook& workbook) {
  const std::string& wanted = inspection.workbook_options()->sheet;
  std::vector<SheetSurvey> candidates;
  std::vector<std::string> choices;
  for (const Workbook::Sheet& sheet : workbook.sheets()) {
    if (EqualsIgnoreCase(sheet.name, wanted)) return SurveySheet(workbook, sheet);
    if (wanted.empty() && (sheet.is_hidden || candidates.emplace_back(SurveySheet(workbook, sheet)).first_rows.empty()))
      continue;
    choices.push_back(inspection.Option("sheet", sheet.name));
  }
  std::erase_if(candidates, [](const SheetSurvey& survey) { return survey.first_rows.empty(); });
  if (wanted.empty() && candidates.size() < 2) return candidates.empty() ? SheetSurvey() : candidates.front();
  RefuseFile(
      file.name,
      wanted.empty() ? fmt::format("{} sheets have rows", candidates.size()) : "it has no sheet " + QuoteString(wanted),
      fmt::format("Give {}.", fmt::join(choices, " or ")));
}

/// Whether the rows from `next` on may go on with a table that begins at `start`. A note beside a few of its rows makes
/// those wider than its header, so that the header alone would pass for a title.
bool MayContinueTable(const std::vector<SheetRow>& rows, size_t start, size_t next) {
  const std::vector<SheetCell>& above = rows[next - 1].cells;
  if (above.size() == 1 && above[0].is_text && rows[start].cells.size() == 1) return false;
  const auto is_wider = [&](const SheetRow& row) { return row.cells.size() > rows[start].cells.size(); };
  if (!is_wider(rows[next])) return true;
  if (next == start + 1) return false;
  const std::span<const SheetRow> below = std::span(rows).subspan(next);
  return !std::ranges::all_of(rows[next].cells, &SheetCell::is_text) ||
         2 * std::ranges::count_if(below, is_wider) <= std::ssize(below);
}

/// Returns the number of the row at which the table starts. Rows above a possible header count as a title if an empty
/// row follows them, or if each is one text at the left.
size_t FindStartOfTable(const std::vector<SheetRow>& rows) {
  const auto width = [](const SheetRow& row) { return row.cells.size(); };
  const size_t widest = width(std::ranges::max(rows, {}, width));
  size_t start = 0;
  for (size_t next = 1; next < rows.size() && width(rows[next - 1]) < widest; ++next) {
    const SheetRow& above = rows[next - 1];
    const bool is_caption = start == next - 1 && width(above) == 1 && above.cells[0].is_text &&
                            above.cells[0].column <= rows[next].cells[0].column;
    const bool is_apart = rows[next].number > above.number + 1 && 3 * width(rows[start]) <= 2 * widest &&
                          !MayContinueTable(rows, start, next);
    if (is_caption || is_apart) start = next;
  }
  // Without an empty row between them, a text above a row with values may be a row with gaps.
  const bool follows_gap = start > 0 && rows[start].number > rows[start - 1].number + 1;
  const auto texts = std::ranges::count(rows[start].cells, true, &SheetCell::is_text);
  const bool has_names =
      width(rows[start]) > 1 && (follows_gap ? texts > 0 : std::cmp_equal(texts, width(rows[start])));
  return rows[has_names ? start : 0].number;
}

/// Whether the rules of CSV must decide about the rows above `start`, since in a sheet of nothing but text they may be
/// rows with gaps. Text in a column that the table does not have is surely a title.
bool IsTitleInDoubt(const SheetSurvey& survey, size_t start) {
  const auto is_text = [](const SheetRow& row) { return std::ranges::all_of(row.cells, &SheetCell::is_text); };
  return std::ranges::all_of(survey.first_rows, is_text) &&
         std::ranges::none_of(survey.last_rows, [&](size_t last) { return last > 0 && last < start; });
}

std::string LineOfRow(const SheetRow& row, const std::vector<size_t>& columns) {
  std::string line;
  auto cell = row.cells.begin();
  for (const size_t column : columns) {
    if (column != columns.front()) line += ',';
    if (cell != row.cells.end() && cell->column == column) AppendCsvField(line, (cell++)->text);
  }
  return line + '\n';
}

}  // namespace

ReadOptions OptionsOfSheetText(ReadOptions options) {
  options.format = engine::FileFormat::kCsv;
  options.encoding = "UTF-8";
  options.delimiter = ",";
  options.escape = options.quote = '"';
  options.multi_line = true;
  options.decimal_mark = options.decimal_mark.value_or('.');
  options.skip_rows.reset();
  return options;
}

void WriteSheetAsCsv(Inspection& inspection, const DataFile& file, const ZipArchive& archive, const ByteSink& sink) {
  const ReadOptions& options = *inspection.workbook_options();
  const Workbook workbook(archive, file.name, options.decimal_mark.value_or('.'));
  const SheetSurvey survey = ChooseSheet(inspection, file, workbook);
  if (survey.first_rows.empty()) return;
  size_t start = options.skip_rows.value_or(0) + 1;
  if (!options.skip_rows && options.header != false) start = FindStartOfTable(survey.first_rows);
  if (!options.skip_rows && !options.header && IsTitleInDoubt(survey, start)) start = survey.first_rows.front().number;
  if (!options.skip_rows && start > survey.first_rows.front().number) {
    inspection.Note(file, fmt::format("Passed over the title above row {}. To start elsewhere, give {}.", start,
                                      inspection.Option("skipRows")));
  }
  std::vector<size_t> columns;
  for (size_t column = 0; column < survey.last_rows.size(); ++column) {
    if (survey.last_rows[column] >= start) columns.push_back(column);
  }
  size_t lines = 0;
  workbook.Read(*survey.sheet, [&](const SheetRow& row) {
    if (row.number < start) return;
    sink(std::string(row.number - lines - 1, '\n') + LineOfRow(row, columns));
    lines = row.number;
  });
}

}  // namespace mlv::formats
