#include "server/csv_rows.h"

#include "base/csv_line.h"
#include "base/value_text.h"

namespace mlv::server {
namespace {

bool StartsAsFormula(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return first != std::string_view::npos && std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

void AppendLine(std::string& text, const Row& row, const Schema& schema, TimeZone zone, bool is_for_spreadsheet) {
  for (size_t column = 0; column < row.size(); ++column) {
    if (column > 0) text += ',';
    if (row[column].is_null()) continue;
    const DataType& type = schema[column].type;
    std::string cell = FormatValue(row[column], type, zone);
    if (is_for_spreadsheet && !type.IsNumeric() && StartsAsFormula(cell)) cell.insert(0, 1, '\'');
    AppendCsvField(text, cell);
  }
  text += "\r\n";
}

}  // namespace

void AppendCsvRow(std::string& text, const Row& row, const Schema& schema, TimeZone zone) {
  AppendLine(text, row, schema, zone, false);
}

void AppendSpreadsheetRow(std::string& text, const Row& row, const Schema& schema, TimeZone zone) {
  AppendLine(text, row, schema, zone, true);
}

}  // namespace mlv::server
