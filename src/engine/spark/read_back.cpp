#include "engine/spark/read_back.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "base/variant.h"
#include "delta/parquet_sql.h"
#include "duck/quoting.h"
#include "engine/embedded/memory_table.h"
#include "engine/files/nested_values.h"
#include "engine/spark/written_files.h"
#include "plan/functions/function.h"
#include "plan/transform.h"

namespace mlv::engine::spark {
namespace {

bool IsColumn(const plan::ExpressionPtr& expression) { return expression->As<plan::ColumnReference>() != nullptr; }

bool IsSameOnBothEngines(const plan::ExpressionPtr& aggregate) {
  if (!std::ranges::all_of(aggregate->children, IsColumn)) return false;
  const std::string_view name = std::get<plan::AggregateCall>(aggregate->node).call.function->name;
  if (name == "sum") return aggregate->type.IsIntegral();
  return name == "count" ||
         ((name == "min" || name == "max") && !aggregate->type.IsNested() && !aggregate->type.IsFloating());
}

bool OnlySummarises(const plan::Plan& node) {
  if (const auto* project = node.As<plan::Project>()) return std::ranges::all_of(project->expressions, IsColumn);
  if (const auto* aggregate = node.As<plan::Aggregate>())
    return aggregate->keys.empty() && std::ranges::all_of(aggregate->aggregates, IsSameOnBothEngines);
  return node.As<plan::Limit>() != nullptr;
}

}  // namespace

std::string ReadBackSql(const HeldFiles& held, duck::Database& database) {
  Schema stored = held.schema();
  std::vector<std::string> columns;
  for (Field& column : stored) {
    const DataType type = std::exchange(column.type, WithVariantsAsStructs(column.type));
    const std::string name = duck::Identifier(column.name);
    columns.push_back(RenameFields(name, column.type, type) + " AS " + name);
  }
  return fmt::format("SELECT {} FROM {}", fmt::join(columns, ", "),
                     delta::ReadParquetSql(PathsForQuery(held.files(), database), delta::ColumnsByName(stored)));
}

plan::PlanPtr ReadBackSummary(const plan::PlanPtr& plan, duck::Database& database) {
  if (OnlySummarises(*plan)) {
    const plan::PlanPtr input = ReadBackSummary(plan->inputs[0], database);
    return input ? plan::WithInputs(plan, {input}) : nullptr;
  }
  const auto* scan = plan->As<plan::Scan>();
  const HeldFiles* held = scan != nullptr ? TableStorage(*scan->table).In<HeldFiles>() : nullptr;
  if (held == nullptr || !held->is_readable_locally()) return nullptr;
  const auto rows = std::make_shared<MemoryTable>(database, ReadBackSql(*held, database), held->schema(), INT64_MAX,
                                                  /*is_large=*/false);
  return plan::MakePlan(plan::Scan{rows}, plan->columns);
}

}  // namespace mlv::engine::spark
