#include "lake/files/partitions.h"

#include <fmt/format.h>

#include <limits>
#include <map>
#include <utility>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "base/widening.h"
#include "delta/paths.h"
#include "formats/column_set.h"
#include "storage/remote/url.h"

namespace mlv::lake {
namespace {

/// Returns the folders of a file's path that may hold partition values: those below the location's last folder without
/// a pattern, or all if the query names its partition columns.
std::string_view FoldersBelow(const FileQuery& query, std::string_view path) {
  const size_t end_of_base = query.location.rfind('/', query.location.find_first_of("*?[{")) + 1;
  const bool is_below =
      !query.partition_columns && path.starts_with(std::string_view(query.location).substr(0, end_of_base));
  if (is_below) path.remove_prefix(end_of_base);
  return path.substr(0, path.rfind('/') + 1);
}

DataType TypeOfFolderValue(const std::string& text) {
  if (const std::optional<int64_t> number = ParseInteger(text))
    return *number >= std::numeric_limits<int32_t>::min() && *number <= std::numeric_limits<int32_t>::max()
               ? TypeId::kInt
               : TypeId::kLong;
  return text.size() == std::string_view("2024-01-01").size() && ParseDate(text) ? TypeId::kDate : TypeId::kString;
}

void ChoosePartitionType(Field& column, const FileQuery& query, const Schema& earlier, const std::string& example) {
  const auto declared = FindField(query.declared, column.name);
  const auto known = FindField(earlier, column.name);
  if (declared && !query.declared[*declared].type.Is(TypeId::kNull)) {
    column.type = query.declared[*declared].type;
  } else if (known && earlier[*known].type.Is(TypeId::kString)) {
    column.type = TypeId::kString;
  } else if (const auto type = WiderType(known ? earlier[*known].type : DataType(), column.type)) {
    column.type = type->Is(TypeId::kNull) ? TypeId::kString : *type;
  } else {
    throw Error({.code = ErrorCode::kInvalidFile,
                 .message = fmt::format("{}: its folder gives the column {} a value that is no {}", example,
                                        Quote(column.name), earlier[known.value()].type.ToSql()),
                 .hint = "Rename the folder, or give the column another type in the option schemaHints."});
  }
}

}  // namespace

FolderPartitions FindPartitions(const FileQuery& query, std::span<const FoundFile> files, const Schema& earlier) {
  FolderPartitions partitions;
  for (const std::string& name : query.partition_columns.value_or(std::vector<std::string>()))
    partitions.columns.push_back({.name = formats::StorableName(name)});
  // For each column, the last file that widened its type.
  std::map<size_t, std::string> examples;
  for (const FoundFile& file : files) {
    Row& row = partitions.values.emplace_back();
    for (const std::string_view folder : Split(FoldersBelow(query, file.label), '/')) {
      const size_t sign = folder.find('=');
      if (sign == 0 || sign == std::string_view::npos) continue;
      const std::string name = formats::StorableName(storage::DecodePercents(folder.substr(0, sign)));
      if (!query.partition_columns && !FindField(partitions.columns, name))
        partitions.columns.push_back({.name = name});
      const std::optional<size_t> index = FindField(partitions.columns, name);
      const std::string text = ToValidUtf8(storage::DecodePercents(folder.substr(sign + 1)));
      if (!index || text.empty() || text == "__HIVE_DEFAULT_PARTITION__") continue;
      row.resize(partitions.columns.size());
      row[*index] = Value(text);
      DataType& type = partitions.columns[*index].type;
      const DataType wider = WiderType(type, TypeOfFolderValue(text)).value_or(TypeId::kString);
      if (wider != std::exchange(type, wider)) examples[*index] = file.label;
    }
  }
  for (Row& row : partitions.values) row.resize(partitions.columns.size());
  for (size_t index = 0; index < partitions.columns.size(); ++index)
    ChoosePartitionType(partitions.columns[index], query, earlier, examples[index]);
  return partitions;
}

}  // namespace mlv::lake
