#include "lake/files/queried_rows.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"
#include "formats/column_set.h"
#include "plan/binder.h"

namespace mlv::lake {
namespace {

bool HasColumn(const Schema& columns, std::string_view name) {
  return std::ranges::any_of(
      columns, [&](const Field& column) { return formats::NameKey(column.name) == formats::NameKey(name); });
}

Schema WithoutColumns(Schema columns, const Schema& others) {
  std::erase_if(columns, [&](const Field& column) { return HasColumn(others, column.name); });
  return columns;
}

// Columns are matched by name, so a header with other names than the schema would silently make a column NULL.
void RequireNamesOfSchema(const Schema& declared, const std::string& file, const std::vector<std::string>& names) {
  Schema header;
  for (const std::string& name : names) header.push_back({.name = name});
  const Schema lacking = WithoutColumns(declared, header);
  const Schema others = WithoutColumns(header, declared);
  if (lacking.empty() || others.empty()) return;
  throw Error(
      {.code = ErrorCode::kInvalidFile,
       .message = fmt::format("{} lacks the column {} of the option schema, and has {} instead", file,
                              Quote(lacking[0].name), Quote(others[0].name)),
       .hint = "Use the names that the files have. For files that differ, use schemaHints in place of schema."});
}

/// Makes a row for each file: its partition values as text, its size, its time and its path.
plan::PlanPtr DetailsOfFiles(const FolderPartitions& partitions, std::span<const FoundFile> files) {
  Schema columns;
  for (const Field& column : partitions.columns) columns.push_back({.name = column.name, .type = TypeId::kString});
  Append(columns, Schema{{.name = kFileSizeColumn, .type = TypeId::kLong},
                         {.name = kFileTimeColumn, .type = TypeId::kTimestamp},
                         {.name = kFilePathColumn, .type = TypeId::kString}});
  std::vector<Row> rows = partitions.values;
  for (size_t index = 0; index < files.size(); ++index)
    Append(rows[index],
           Row{Value(files[index].status.size), Value(files[index].status.modified_micros), Value(files[index].label)});
  return plan::MakeValues(columns, rows);
}

/// Returns SQL for one JSON object with the values that the reader has rescued, the `unwanted` columns and the file's
/// path. It gives NULL if there is nothing but the path.
std::string RescuedSql(const Schema& read, const Schema& unwanted) {
  const auto members = [](const std::string& object) {
    return fmt::format("nullif(substring({0}, 2, length({0}) - 2), '')", object);
  };
  std::vector<std::string> parts{"CAST(NULL AS STRING)"};
  if (FindField(read, kRescuedColumn)) parts.push_back(members(kRescuedColumn));
  for (const Field& column : unwanted)
    parts.push_back(members(fmt::format("to_json(struct(r.{}))", Quote(column.name))));
  const std::string path = members(fmt::format("to_json(named_struct('_file_path', r.{}))", kFilePathColumn));
  return fmt::format("if(coalesce({0}) IS NULL, NULL, concat('{{', concat_ws(',', {0}, {1}), '}}'))",
                     fmt::join(parts, ", "), path);
}

/// Chooses the data columns of the result: the `known` ones in their order, and then any new ones.
Schema ChooseColumns(const FileQuery& query, const Schema& read, const Schema& partitions, const Schema& known) {
  Schema wanted = Concatenate(known, WithoutColumns(query.is_complete ? query.declared : Schema(), known));
  Schema others = WithoutColumns(WithoutColumns(read, wanted), partitions);
  std::erase_if(others, [](const Field& column) { return IsAboutFile(column.name); });
  const bool has_schema = query.is_complete || (!known.empty() && query.new_columns != NewColumns::kIgnore);
  if (has_schema && query.new_columns == NewColumns::kFail && !others.empty()) {
    throw Error({.code = ErrorCode::kSchemaMismatch,
                 .message = fmt::format("a file in {} has the new column {}", query.location, Quote(others[0].name)),
                 .hint = "Declare it in the option schema, or choose another schemaEvolutionMode."});
  }
  if (!has_schema || query.new_columns == NewColumns::kAdd) Append(wanted, others);
  return Concatenate(wanted, WithoutColumns(partitions, wanted));
}

/// Finds the partition columns that the files have too, and for which some path has no value. It gives them a type for
/// the values of both, also in `partitions`.
Schema ShareColumns(const FileQuery& query, const Schema& read, FolderPartitions& partitions) {
  Schema shared;
  for (size_t index = 0; index < partitions.columns.size(); ++index) {
    Field& column = partitions.columns[index];
    const auto own = FindField(read, column.name);
    if (!own || std::ranges::none_of(partitions.values, [&](const Row& row) { return row[index].is_null(); })) continue;
    if (!HasColumn(query.declared, column.name))
      column.type = WiderType(column.type, read[*own].type).value_or(TypeId::kString);
    shared.push_back(column);
  }
  return shared;
}

plan::PlanPtr WithDetails(const plan::PlanPtr& rows, const FileQuery& query, const FolderPartitions& partitions,
                          const Schema& shared, std::span<const FoundFile> files, const Schema& known) {
  const Schema read = plan::SchemaOf(*rows);
  const Schema wanted = ChooseColumns(query, read, partitions.columns, known);
  std::vector<std::string> items;
  for (const Field& column : wanted) {
    const std::string name = Quote(formats::StorableName(column.name));
    const auto partition = FindField(partitions.columns, column.name);
    if (!partition) {
      items.push_back("r." + name);
      continue;
    }
    const std::string own = HasColumn(shared, column.name) ? "r." + name : "NULL";
    items.push_back(fmt::format("coalesce(CAST(d.{0} AS {1}), {2}) AS {0}", name,
                                partitions.columns[*partition].type.ToSql(), own));
  }
  if (!query.rescued_column.empty()) {
    Schema unwanted = WithoutColumns(read, wanted);
    std::erase_if(unwanted, [](const Field& column) { return IsAboutFile(column.name); });
    items.push_back(fmt::format("{} AS {}", RescuedSql(read, unwanted), kRescuedColumn));
  }
  return plan::BindInternalQuery(fmt::format("SELECT {0}, d.{1}, d.{2}, r.{3} FROM r LEFT JOIN d ON r.{3} = d.{3}",
                                             fmt::join(items, ", "), kFileSizeColumn, kFileTimeColumn, kFilePathColumn),
                                 {{"r", rows}, {"d", DetailsOfFiles(partitions, files)}},
                                 {.ansi = true, .time_zone = query.options.time_zone});
}

}  // namespace

bool IsAboutFile(std::string_view column) {
  return column == kFilePathColumn || column == kRescuedColumn || column == kFileSizeColumn ||
         column == kFileTimeColumn;
}

formats::Input InspectQueriedFiles(duck::Database& database, const FileQuery& query, std::span<const FoundFile> files,
                                   formats::InputRequest request) {
  const Schema known = request.known;
  FolderPartitions partitions = FindPartitions(query, files, known);
  request.options = query.options;
  request.declared = WithoutColumns(query.declared, partitions.columns);
  request.known = WithoutColumns(known, partitions.columns);
  request.columns = formats::ColumnRule::kGrow;
  request.path_column = kFilePathColumn;
  request.on_header = [&, tell = request.on_header](const std::string& file, const std::vector<std::string>& names) {
    if (query.is_complete && query.new_columns == NewColumns::kIgnore)
      RequireNamesOfSchema(request.declared, file, names);
    if (tell) tell(file, Concatenate(names, FieldNames(partitions.columns)));
  };
  formats::Input input = formats::InspectInput(database, request);
  const Schema read = plan::SchemaOf(*input.rows);
  const Schema shared = ShareColumns(query, read, partitions);
  const auto has_other_type = [&](const Field& column) {
    return read[FindField(read, column.name).value()].type != column.type;
  };
  if (std::ranges::any_of(shared, has_other_type)) {
    // The files are read again, since a cast would change the spelling of a value, or cut it.
    Append(request.declared, shared);
    request.on_header = nullptr;
    input = formats::InspectInput(database, request);
  }
  input.rows = WithDetails(input.rows, query, partitions, shared, files, known);
  return input;
}

plan::PlanPtr ShowQueriedFiles(const plan::PlanPtr& rows, const std::string& rescued_column) {
  const Schema columns = plan::SchemaOf(*rows);
  // The rows that a unit test gives may lack the columns about their file.
  const auto value = [&](const char* name, const char* type) {
    return FindField(columns, name) ? std::string(name) : fmt::format("CAST(NULL AS {})", type);
  };
  std::vector<std::string> items;
  for (const Field& column : columns) {
    if (!IsAboutFile(column.name)) items.push_back(Quote(column.name));
  }
  // Files that Databricks has written may have the column already.
  if (!rescued_column.empty()) {
    const auto own = std::ranges::find(items, Quote(rescued_column));
    const std::string rescued = value(kRescuedColumn, "STRING");
    if (own == items.end()) {
      items.push_back(fmt::format("{} AS {}", rescued, Quote(rescued_column)));
    } else {
      *own = fmt::format("nullif(concat_ws(' ', {0}, {1}), '') AS {0}", *own, rescued);
    }
  }
  items.push_back(fmt::format(
      "named_struct('file_path', {0}, 'file_name', substring_index({0}, '/', -1), 'file_size', {1}, "
      "'file_block_start', 0L, "
      "'file_block_length', {1}, 'file_modification_time', {2}) AS _metadata",
      value(kFilePathColumn, "STRING"), value(kFileSizeColumn, "BIGINT"), value(kFileTimeColumn, "TIMESTAMP")));
  return plan::BindInternalQuery(fmt::format("SELECT {} FROM files", fmt::join(items, ", ")), {{"files", rows}}, {});
}

}  // namespace mlv::lake
