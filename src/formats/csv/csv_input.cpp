#include <fmt/format.h>

#include <deque>

#include "base/append.h"
#include "formats/column_set.h"
#include "formats/csv/csv_feed.h"
#include "formats/csv/footer.h"
#include "formats/csv/survey.h"
#include "formats/formats.h"

namespace mlv::formats {
namespace {

class CsvInspector {
 public:
  explicit CsvInspector(Inspection& inspection)
      : inspection_(inspection), dates_(inspection.options()), columns_(inspection) {}

  void Add(const DataFile& file) {
    const FileBytes bytes(file);
    const std::string_view text = WithoutLastLines(bytes.view(), inspection_.options().skip_last_rows.value_or(0));
    CsvSurvey survey = SurveyCsv({inspection_, file, bytes, text, dates_}, files_.size());
    bytes.RequireUnchanged();
    const std::vector<std::string> names = NameColumns(file, survey);
    if (survey.rows == 0) {
      columns_.Suggest(file, names);
      return;
    }
    files_.push_back(file);
    Append(pieces_, survey.pieces);
    Surveyed& surveyed = surveys_.emplace_back(std::move(survey), columns_.Match(file, names));
    surveyed.style = {.file = &file, .delimiter = surveyed.survey.layout.dialect.delimiter};
    for (size_t index = 0; index < names.size(); ++index) {
      columns_.columns()[surveyed.positions[index]].parts.push_back(
          {.profile = &surveyed.survey.profiles[index], .style = &surveyed.style});
    }
  }

  Input Finish() {
    columns_.Finish();
    const std::optional<size_t> corrupt_column = columns_.AddExtra(inspection_.options().corrupt_record_column);
    const std::optional<size_t> rescued_column = columns_.AddExtra(inspection_.options().rescued_column);
    ColumnTyper typer(inspection_);
    for (const TypedColumn& column : columns_.columns()) typer.Learn(column);
    for (TypedColumn& column : columns_.columns()) typer.AssignType(column);

    std::vector<bool> needs_check(files_.size());
    const auto feed =
        std::make_shared<TextFeed>(inspection_, columns_.ToSchema(), std::move(files_), std::move(pieces_),
                                   MakeCsvCursorFactory({DescribeFiles(needs_check), corrupt_column, rescued_column}));
    if (!corrupt_column && !rescued_column) feed->Check(inspection_, needs_check);
    return MakeFedInput(inspection_, feed, typer.conventions());
  }

 private:
  struct Surveyed {
    CsvSurvey survey;
    /// The position that each column of this file has in the whole input.
    std::vector<size_t> positions;
    FileStyle style;
  };

  /// Columns at the end that have neither a name nor a value are only trailing delimiters.
  std::vector<std::string> NameColumns(const DataFile& file, const CsvSurvey& survey) {
    std::vector<std::string> names = survey.layout.names;
    while (!names.empty() && names.back().empty() && survey.profiles[names.size() - 1].total == 0) names.pop_back();
    if (names.size() < survey.layout.most_fields)
      inspection_.Note(file, "The delimiters that end the rows were passed over.");
    for (size_t index = 0; index < names.size(); ++index) {
      if (!names[index].empty()) continue;
      names[index] = fmt::format("_c{}", index);
      inspection_.Note(file, fmt::format("Column {} has no name, and is called `{}`.", index + 1, names[index]));
    }
    return names;
  }

  std::vector<CsvFile> DescribeFiles(std::vector<bool>& needs_check) {
    const std::vector<TypedColumn>& columns = columns_.columns();
    // A column's parts stand in the order of the files.
    std::vector<size_t> next_part(columns.size());
    std::vector<CsvFile> files;
    for (Surveyed& surveyed : surveys_) {
      std::vector<CsvField> fields(columns.size());
      for (size_t index = 0; index < surveyed.positions.size(); ++index) {
        const size_t position = surveyed.positions[index];
        const ColumnPart& part = columns[position].parts[next_part[position]++];
        fields[position] = {.index = index, .spelling = part.spelling};
        if (part.needs_check) needs_check[files.size()] = true;
      }
      files.push_back({.layout = std::move(surveyed.survey.layout), .fields = std::move(fields)});
    }
    return files;
  }

  Inspection& inspection_;
  DateReader dates_;
  ColumnSet columns_;
  /// The files that have rows. The columns' parts point into `surveys_`.
  std::vector<DataFile> files_;
  std::deque<Surveyed> surveys_;
  std::vector<Piece> pieces_;
};

}  // namespace

Input InspectCsv(Inspection& inspection, const std::vector<DataFile>& files) {
  CsvInspector inspector(inspection);
  for (const DataFile& file : files) inspector.Add(file);
  return inspector.Finish();
}

}  // namespace mlv::formats
