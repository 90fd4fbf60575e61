#include "write/row_ids.h"

#include "base/append.h"
#include "delta/row_tracking.h"
#include "engine/sources.h"
#include "plan/coercion.h"
#include "plan/functions/resolve.h"

namespace mlv::write {

plan::PlanPtr ScanWithRowIds(std::vector<std::string> name, const delta::Snapshot& table,
                             std::vector<delta::AddFile> files) {
  Value::Items first_ids;
  Value::Items versions;
  for (const delta::AddFile& file : files) {
    first_ids.push_back(file.base_row_id ? Value(*file.base_row_id) : Value());
    versions.push_back(file.row_commit_version ? Value(*file.row_commit_version) : Value());
  }
  const delta::Actions widened{.protocol = table.protocol(), .metadata = delta::WithRowIdColumns(table.metadata())};
  const plan::PlanPtr scan = plan::MakeScan(std::make_shared<engine::DeltaSource>(
      std::move(name), delta::Snapshot::Replay(table.location(), nullptr, {widened}, table.version(), std::nullopt),
      std::move(files), engine::RowAddress::kInclude));
  const size_t count = table.schema().size();
  const plan::Expressions stored = plan::MakeReferences(scan->columns);
  const plan::ExpressionPtr& file = stored[count + 2];
  const plan::ExpressionPtr& row = stored[count + 3];
  const auto of_file = [&](Value::Items values) {
    return plan::MakeCall("[]", {plan::MakeLiteral(Value(std::move(values)), DataType::Array(TypeId::kLong)),
                                 plan::Coerce(file, TypeId::kInt, {})});
  };
  plan::Expressions values(stored.begin(), stored.begin() + static_cast<ptrdiff_t>(count));
  Append(values,
         plan::Expressions{
             file, row,
             plan::MakeCall("coalesce", {stored[count], plan::MakeCall("+", {of_file(std::move(first_ids)), row})}),
             plan::MakeCall("coalesce", {stored[count + 1], of_file(std::move(versions))})});
  return plan::MakeProject(scan, std::move(values),
                           Concatenate(FieldNames(table.schema()), {"file", "row", "id", "version"}));
}

}  // namespace mlv::write
