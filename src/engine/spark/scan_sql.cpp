#include "engine/spark/scan_sql.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/deletion_vectors.h"
#include "delta/paths.h"
#include "delta/schema_json.h"
#include "engine/spark/expression_sql.h"

namespace mlv::engine::spark {
namespace {

std::string NoRowsSql(const Schema& schema) {
  Texts nulls;
  for (const Field& column : schema) nulls.push_back(LiteralSql(Value(), column.type));
  return fmt::format("SELECT {} WHERE FALSE", nulls.empty() ? "1" : CommaList(nulls));
}

/// Returns a schema as DDL, such as "a INT, b STRING".
std::string SchemaSql(const Schema& schema) {
  Texts columns;
  for (const Field& field : schema) columns.push_back(Quote(field.name) + " " + field.type.ToSql());
  return CommaList(columns);
}

Schema WithFieldIds(Schema fields) {
  for (Field& field : fields) {
    const std::optional<int64_t> id = delta::FindFieldId(field);
    field.metadata = id ? fmt::format(R"({{"parquet.field.id":{}}})", *id) : "";
    field.nullable = true;
    if (field.type.IsNested()) field.type = field.type.WithFields(WithFieldIds(field.type.fields()));
  }
  return fields;
}

storage::Place PlaceOfFile(const DeltaSource& source, size_t index) {
  storage::Place place = delta::ResolvePath(source.snapshot()->location(), source.files()[index].path);
  // Spark would pass over such a file without a word.
  if (const std::string name = place.name();
      name.starts_with('_') || name.starts_with('.') || name.ends_with("._COPYING_"))
    ThrowUnsupported("on Spark, the name of the data file " + place.path());
  return place;
}

/// Splits the files into groups in which no two have the same name, since Spark tells a row's file by its name.
std::vector<std::vector<size_t>> GroupFiles(const DeltaSource& source, const std::vector<size_t>& indexes) {
  std::vector<std::vector<size_t>> groups;
  std::map<std::string, size_t> uses;
  for (const size_t index : indexes) {
    const size_t group = uses[PlaceOfFile(source, index).name()]++;
    if (group == groups.size()) groups.emplace_back();
    groups[group].push_back(index);
  }
  return groups;
}

/// Appends a file's deletion vector as CSV lines: the file's position, the number of a block of 64 rows, and a bitmap.
/// It lists the deleted rows or the live ones, whichever are fewer, and returns true if it listed the live ones.
bool ListRows(const DeltaSource& source, size_t index, std::string& lines) {
  const delta::AddFile& file = source.files()[index];
  if (!file.deletion_vector) return false;
  const delta::RowSet deleted = delta::ReadDeletedRows(source.snapshot()->location(), file);
  const std::optional<int64_t> live = delta::CountLiveRows(file);
  const bool lists_live = live && *live < deleted.size();
  std::map<int64_t, uint64_t> blocks;
  (lists_live ? delta::RowSet::All(*live + deleted.size()) - deleted : deleted).ForEach([&](int64_t row) {
    blocks[row / 64] |= uint64_t{1} << static_cast<uint64_t>(row % 64);
  });
  for (const auto& [block, bits] : blocks) lines += fmt::format("{},{},{}\n", index, block, static_cast<int64_t>(bits));
  return lists_live;
}

/// Joins each row with the row of `facts` for its file. Each of those is the file's name, its position, whether its
/// live rows are listed, and its partition values.
std::string JoinFileFacts(const Texts& facts, size_t partition_count) {
  Texts names{"name", "position", "lists_live"};
  for (size_t index = 0; index < partition_count; ++index) names.push_back(fmt::format("value{}", index));
  return fmt::format(
      " LEFT JOIN (SELECT /*+ BROADCAST(facts) */ * FROM VALUES {} AS facts({})) AS facts"
      " ON facts.name = url_decode(replace(scan.file, '+', '%2B'))",
      CommaList(facts), CommaList(names));
}

}  // namespace

std::string SchemaWithFieldIds(const Schema& physical) { return delta::SchemaToJson(WithFieldIds(physical)); }

std::string ScanWriter::AddView(FileView view) {
  static std::atomic<int64_t> count = 0;
  view.name = fmt::format("mlv_files_{}", ++count);
  return job_.views.emplace_back(std::move(view)).name;
}

std::string ScanWriter::Write(const HeldFiles& held) {
  if (held.files().empty()) return NoRowsSql(held.schema());
  FileView view{.schema = held.schema().empty() ? "c0 INT" : SchemaSql(held.schema())};
  for (const WrittenFile& file : held.files()) {
    view.files.push_back(file.place);
    bytes_ += file.size;
  }
  return "SELECT * EXCEPT (file, number) FROM " + AddView(std::move(view));
}

std::string ScanWriter::Write(const DeltaSource& source, std::span<const delta::Condition> conditions) {
  Texts selects;
  for (const auto& group : GroupFiles(source, SelectFiles(source.snapshot()->metadata(), source.files(), conditions)))
    selects.push_back(WriteFiles(source, group));
  return selects.empty() ? NoRowsSql(source.schema()) : fmt::to_string(fmt::join(selects, " UNION ALL "));
}

std::string ScanWriter::WriteFiles(const DeltaSource& source, const std::vector<size_t>& indexes) {
  const delta::Metadata& metadata = source.snapshot()->metadata();
  const Schema physical = delta::PhysicalSchema(metadata);
  const std::vector<size_t> partitions = delta::PartitionIndexes(metadata);
  Schema stored;
  Texts items;
  for (const Field& column : physical) {
    const size_t index = items.size();
    if (const auto partition = std::ranges::find(partitions, index); partition != partitions.end()) {
      items.push_back(fmt::format("facts.value{}", partition - partitions.begin()));
      continue;
    }
    const std::string value = fmt::format("scan.p{}", stored.size());
    items.push_back(column.type == metadata.schema[index].type ? value : CastSql(value, metadata.schema[index].type));
    stored.push_back(column);
  }
  if (source.has_row_address()) items.emplace_back("bigint(facts.position), scan.number");

  const bool by_id = delta::ColumnMappingOf(metadata) == delta::ColumnMapping::kId;
  FileView view{.schema = by_id ? SchemaWithFieldIds(stored) : SchemaSql(stored)};
  Texts facts;
  std::string listed_rows;
  bool has_vectors = false;
  for (const size_t index : indexes) {
    const delta::AddFile& file = source.files()[index];
    view.files.push_back(PlaceOfFile(source, index));
    bytes_ += file.size;
    has_vectors = has_vectors || file.deletion_vector;
    Texts row{QuoteString(view.files.back().name()),
              fmt::format("{}, {}", index, ListRows(source, index, listed_rows))};
    for (const size_t column : partitions)
      row.push_back(LiteralSql(delta::ReadPartitionValue(file, physical[column], delta::PartitionTimeZone(metadata)),
                               physical[column].type));
    facts.push_back(Fill("({*})", row));
  }
  std::string sql = fmt::format("SELECT {} FROM {} AS scan", CommaList(items), AddView(std::move(view)));
  if (partitions.empty() && !source.has_row_address() && !has_vectors) return sql;

  sql += JoinFileFacts(facts, partitions.size());
  std::string is_listed = "FALSE";
  if (!listed_rows.empty()) {
    sql += fmt::format(
        " LEFT JOIN {} AS listed ON listed.p0 = facts.position AND listed.p1 = scan.number div 64",
        AddView({.format = "csv", .files = {store_text_(listed_rows)}, .schema = "a INT, b BIGINT, c BIGINT"}));
    is_listed = "(getbit(listed.p2, int(scan.number % 64)) <=> 1)";
  }
  return fmt::format("{} WHERE {} = coalesce(facts.lists_live, raise_error(concat('unknown data file ', scan.file)))",
                     sql, is_listed);
}

}  // namespace mlv::engine::spark
