#include "statements/partitions.h"

#include <map>

#include "base/append.h"
#include "delta/columns.h"
#include "engine/engine.h"
#include "lake/lake.h"

namespace mlv::statements {

Row PartitionOf(const delta::Metadata& metadata, const delta::AddFile& file) {
  const bool is_mapped = delta::ColumnMappingOf(metadata) != delta::ColumnMapping::kNone;
  Row values;
  for (const size_t index : delta::PartitionIndexes(metadata)) {
    const Field& column = metadata.schema[index];
    values.push_back(delta::ReadPartitionValue(
        file, {.name = is_mapped ? delta::PhysicalName(column) : column.name, .type = column.type},
        delta::PartitionTimeZone(metadata)));
  }
  return values;
}

std::vector<delta::AddFile> FilesOfPartitions(Context& context, const delta::Snapshot& table,
                                              const std::function<plan::ExpressionPtr(const plan::Columns&)>& bind) {
  std::map<delta::PartitionValues, size_t> positions;
  std::vector<Row> partitions;
  for (const delta::AddFile& file : table.files()) {
    if (!positions.emplace(file.partition_values, partitions.size()).second) continue;
    partitions.push_back(Concatenate(PartitionOf(table.metadata(), file), {Value(std::ssize(partitions))}));
  }
  Schema schema;
  for (const size_t index : delta::PartitionIndexes(table.metadata())) schema.push_back(table.schema()[index]);
  schema.push_back({.name = "position", .type = TypeId::kLong});

  const plan::PlanPtr all = plan::MakeValues(schema, partitions);
  const plan::PlanPtr chosen = plan::MakeFilter(all, bind({all->columns.begin(), all->columns.end() - 1}));
  std::vector<bool> is_chosen(partitions.size());
  context.lake().engine().Stream(context.QueryOf(chosen),
                                 [&](const Row& row) { is_chosen[row.back().integer()] = true; });
  std::vector<delta::AddFile> files;
  for (const delta::AddFile& file : table.files()) {
    if (is_chosen[positions.at(file.partition_values)]) files.push_back(file);
  }
  return files;
}

}  // namespace mlv::statements
