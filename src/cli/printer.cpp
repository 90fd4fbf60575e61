#include "cli/printer.h"

#include <string>
#include <utility>

#include "base/csv_line.h"
#include "base/value_text.h"
#include "cli/table_printer.h"
#include "cli/terminal.h"
#include "runs/result_json.h"
#include "sql/parser.h"

namespace mlv::cli {
namespace {

/// Prints CSV as in RFC 4180, but with LF line ends. NULL is an empty field, and the empty string is a quoted one.
class CsvPrinter final : public Printer {
 public:
  void AddRow(const Row& row) override {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      if (column > 0) line += ',';
      if (!row[column].is_null()) AppendCsvField(line, Text(row, column));
    }
    WriteResults(line += '\n');
  }

  void EndResult() override { FlushResults(); }

 private:
  void Begin() override {
    std::string line;
    for (const Field& field : schema()) {
      if (!line.empty()) line += ',';
      AppendCsvField(line, field.name);
    }
    WriteResults(line += '\n');
  }
};

/// A result that fails halfway is left unclosed, so that nobody takes it for a whole one.
class JsonPrinter final : public Printer {
 public:
  void AddRow(const Row& row) override {
    WriteResults((std::exchange(has_rows_, true) ? "," : "") + runs::RowJson(row, schema(), zone()));
  }

  void EndResult() override {
    WriteResults("]}\n");
    FlushResults();
  }

 private:
  void Begin() override {
    has_rows_ = false;
    WriteResults(R"({"columns":)" + Dump(runs::ColumnsJson(schema())) + R"(,"rows":[)");
  }

  bool has_rows_ = false;
};

}  // namespace

void Printer::Note(std::string_view text) { ShowNote(text); }

void Printer::Warn(std::string_view text) { ShowWarning(text); }

void Printer::Print(const Schema& schema, const std::vector<Row>& rows) {
  BeginResult(schema, {});
  for (const Row& row : rows) AddRow(row);
  EndResult();
}

void Printer::BeginResult(const Schema& schema, TimeZone zone) {
  schema_ = schema;
  zone_ = zone;
  Begin();
}

std::string Printer::Text(const Row& row, size_t column) const {
  return FormatValue(row[column], schema_[column].type, zone_);
}

std::unique_ptr<Printer> MakePrinter(Format format) {
  if (format == Format::kCsv) return std::make_unique<CsvPrinter>();
  if (format == Format::kJson) return std::make_unique<JsonPrinter>();
  return MakeTablePrinter({});
}

void PrintListing(Format format, std::string_view columns, const std::vector<Row>& rows) {
  MakePrinter(format)->Print(sql::ParseSchema(columns), rows);
}

std::unique_ptr<Printer> MakeQueryPrinter(Format format, std::optional<int64_t> most_rows) {
  if (format != Format::kTable) return MakePrinter(format);
  if (!IsTerminal(stdout)) return MakeTablePrinter({.null_text = "NULL"});
  return MakeTablePrinter({.null_text = "NULL", .most_rows = most_rows, .screen_width = TerminalWidth()});
}

}  // namespace mlv::cli
