#include "cli/parquet_printer.h"

#include <fmt/format.h>

#include <filesystem>
#include <utility>
#include <vector>

#include "cli/exported_columns.h"
#include "duck/database.h"
#include "duck/encoding_stats.h"
#include "duck/quoting.h"

namespace mlv::cli {
namespace {

/// Collects the rows in a temporary table, which spills to disk if it must.
class ParquetPrinter final : public Printer {
 public:
  ParquetPrinter(duck::Database& database, std::string path) : connection_(database), path_(std::move(path)) {}

  void AddRow(const Row& row) override {
    constexpr size_t kRowsAtOnce = 32'768;
    Row& kept = rows_.emplace_back(row);
    for (const size_t column : text_columns_) {
      if (!row[column].is_null()) kept[column] = Value(Text(row, column));
    }
    if (rows_.size() == kRowsAtOnce) Flush();
  }

  void EndResult() override {
    Flush();
    connection_.Execute(
        fmt::format("COPY printed TO {} (FORMAT parquet, PRESERVE_ORDER true)", duck::StringLiteral(path_)));
    if (std::filesystem::is_regular_file(path_)) duck::AddEncodingStats(path_);
  }

 private:
  void Begin() override {
    columns_ = ExportedColumns(schema());
    text_columns_.clear();
    for (size_t column = 0; column < schema().size(); ++column) {
      if (IsWrittenAsText(schema()[column].type)) text_columns_.push_back(column);
    }
    rows_.clear();
    connection_.CreateTable("printed", columns_, {});
  }

  void Flush() {
    connection_.CreateTable("batch", columns_, std::exchange(rows_, {}));
    connection_.Execute("INSERT INTO printed SELECT * FROM batch");
  }

  duck::Connection connection_;
  std::string path_;
  Schema columns_;
  std::vector<size_t> text_columns_;
  std::vector<Row> rows_;
};

}  // namespace

std::unique_ptr<Printer> MakeParquetPrinter(duck::Database& database, std::string path) {
  // DuckDB would take other paths for a URL, or for the home folder.
  return std::make_unique<ParquetPrinter>(database, std::filesystem::absolute(std::move(path)));
}

}  // namespace mlv::cli
