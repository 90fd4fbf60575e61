#include "write/row_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/text.h"
#include "base/value_text.h"
#include "plan/transform.h"

namespace mlv::write {
namespace {

constexpr size_t kLeadingColumns = 3;
constexpr size_t kExamplesShown = 3;
constexpr size_t kValueBytes = 40;

std::string ShortValue(const Value& value, const DataType& type, TimeZone zone) {
  if (value.is_null()) return "NULL";
  std::string text = ToValidUtf8(FormatValue(value, type, zone));
  if (text.size() > kValueBytes) {
    size_t end = kValueBytes;
    while (IsUtf8Continuation(text[end])) --end;
    text = text.substr(0, end) + "...";
  }
  return type.Is(TypeId::kString) ? QuoteString(text) : text;
}

}  // namespace

std::string DescribeExamples(const plan::Columns& columns, const engine::RowCheck& check,
                             const engine::CheckOutcome& outcome, const plan::Settings& settings) {
  const auto read = plan::ColumnsIn(check.predicate);
  plan::Columns shown;
  std::vector<Row> rows(std::min(outcome.examples.size(), kExamplesShown));
  for (size_t index = 0; index < columns.size(); ++index) {
    if (index >= kLeadingColumns && !read.contains(columns[index].id)) continue;
    shown.push_back(columns[index]);
    for (size_t row = 0; row < rows.size(); ++row) rows[row].push_back(outcome.examples[row].at(index));
  }
  if (rows.empty()) return {};
  return fmt::format("{} {}", outcome.violations > std::ssize(rows) ? ", such as" : ":",
                     DescribeRows(shown, rows, settings));
}

std::string DescribeRows(const plan::Columns& columns, const std::vector<Row>& rows, const plan::Settings& settings) {
  const TimeZone zone = TimeZone::Get(settings.time_zone);
  std::vector<std::string> texts;
  for (const Row& row : rows) {
    std::vector<std::string> cells;
    for (const plan::Column& column : columns)
      cells.push_back(fmt::format("{} = {}", column.name, ShortValue(row.at(cells.size()), column.type, zone)));
    texts.push_back(fmt::format("({})", fmt::join(cells, ", ")));
  }
  return fmt::to_string(fmt::join(texts, ", "));
}

}  // namespace mlv::write
