#pragma once

#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/data_type.h"
#include "duck/row_feed.h"
#include "engine/table_storage.h"

namespace mlv::engine {

/// The formats of users' files. kCsv includes TSV, and kJson includes JSON Lines. An Excel sheet is converted to CSV.
enum class FileFormat { kCsv, kJson, kParquet, kExcel };

/// Local Parquet files that have the same columns in the same order. Every value must fit its column's type.
struct FileGroup {
  std::vector<std::string> paths;
  /// The names of the files' columns, in order. Each is a column of the source, whose other columns read as NULL.
  std::vector<std::string> columns;
  /// One text for each file, which its rows get in the source's last column. Empty if there is no such column.
  std::vector<std::string> labels;
};

/// Rows that LakeViews parses itself.
struct FedRows {
  std::shared_ptr<const duck::RowFeed> feed;
  /// The table expression that reads the feed, from duck::Database::Offer.
  std::string sql;
};

/// Users' files as a table.
class FileSource : public plan::Table {
 public:
  using Content = std::variant<std::vector<FileGroup>, FedRows>;

  /// `temporary_files` is kept for as long as the source.
  FileSource(Content content, Schema schema, std::shared_ptr<const void> temporary_files)
      : content_(std::move(content)), schema_(std::move(schema)), temporary_files_(std::move(temporary_files)) {}

  const std::vector<std::string>& name() const override { return name_; }
  const Schema& schema() const override { return schema_; }
  void DescribeStorage(TableStorage& storage) const override { storage.form = this; }
  const Content& content() const { return content_; }

 private:
  std::vector<std::string> name_{"files"};
  Content content_;
  Schema schema_;
  std::shared_ptr<const void> temporary_files_;
};

}  // namespace mlv::engine
