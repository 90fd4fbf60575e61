#include "ingest/folder/retyping.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cast.h"
#include "base/text.h"
#include "base/widening.h"
#include "ingest/column_set.h"
#include "lake/layout.h"
#include "lake/taken_rows.h"
#include "plan/binder.h"

namespace mlv::ingest {
namespace {

/// `wider`, but with DATE wherever `old` has it. Left to the reader of the side files, a day would start in UTC, and not
/// in the zone of the times beside it.
DataType WithOldDates(const DataType& wider, const DataType& old) {
  if (old.Is(TypeId::kDate)) return old;
  if (!old.IsNested()) return wider;
  Schema fields = wider.fields();
  for (Field& field : fields) {
    if (const std::optional<size_t> index = FindField(old.fields(), field.name))
      field.type = WithOldDates(field.type, old.fields()[*index].type);
  }
  return wider.WithFields(std::move(fields));
}

bool Widens(const DataType& old, const DataType& wanted) { return WiderType(wanted, old) == wanted; }

/// True where `wanted` does not keep the value.
plan::ExpressionPtr IsLostIn(const plan::ExpressionPtr& value, const DataType& wanted, const std::string& zone) {
  const DataType& old = value->type;
  const plan::ExpressionPtr has_value = plan::MakeCall("isnotnull", {value});
  // Text has many spellings of one value, so it is compared with its most exact reading.
  DataType exact = old;
  if (old.Is(TypeId::kString))
    exact = wanted.IsNumeric() ? DataType(TypeId::kDouble) : wanted.Is(TypeId::kDate) ? DataType(TypeId::kTimestamp) : wanted;
  const auto cast = [&](plan::ExpressionPtr operand, const DataType& type) {
    return plan::MakeCast(std::move(operand), type, CastMode::kTry, zone);
  };
  const plan::ExpressionPtr is_kept = plan::MakeCall("=", {cast(cast(value, wanted), exact), cast(value, exact)});
  return plan::MakeIf(is_kept, plan::MakeBoolean(false), has_value);
}

bool MayConvert(const DataType& old, const DataType& wanted) {
  return !old.IsNested() && !wanted.IsNested() && CanCast(old, wanted, CastMode::kTry) &&
         CanCast(wanted, old, CastMode::kTry);
}

void RequireNoLoss(lake::Lake& lake, const FolderChange& change, const plan::PlanPtr& rows, const plan::Column& column,
                   const DataType& wanted) {
  const plan::ExpressionPtr value = plan::MakeReference(column);
  const plan::ExpressionPtr is_lost = MayConvert(column.type, wanted)
                                          ? IsLostIn(value, wanted, change.settings.options.time_zone)
                                          : plan::MakeCall("isnotnull", {value});
  const plan::Column& path = rows->columns.at(FindField(plan::SchemaOf(*rows), lake::kFilePathColumn).value());
  const plan::PlanPtr paths = plan::MakeSelection(plan::MakeFilter(rows, is_lost), {path});
  const std::vector<Row> losses = lake.engine().Collect({.plan = plan::MakeLimit(paths, 1)});
  if (losses.empty()) return;
  const std::string file = losses[0][0].text();
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("column {} would become {}, which cannot hold a value of {} exactly, and that file "
                                      "cannot be read again",
                                      Quote(column.name), wanted.ToSql(), file),
               .hint = fmt::format("Declare the column as {}, and cast it in the query. Or give up that file's rows "
                                   "with: {}",
                                   column.type.ToSql(),
                                   ForgetStatement(lake::NameOfFolder(change.view), "FILES " + QuoteString(file)))});
}

}  // namespace

std::vector<std::string> InferredText(const Schema& taken, const FolderSettings& settings) {
  std::set<std::string> given{NameKey(lake::kFilePathColumn), NameKey(settings.options.corrupt_record_column)};
  for (const Field& column : settings.declared) {
    if (!column.type.Is(TypeId::kNull)) given.insert(NameKey(column.name));
  }
  std::vector<std::string> names;
  for (const Field& column : taken) {
    if (column.type.Is(TypeId::kString) && !given.contains(NameKey(column.name))) names.push_back(column.name);
  }
  return names;
}

std::vector<std::string> FindUntyped(lake::Lake& lake, const plan::TablePtr& rows, std::vector<std::string> columns) {
  if (columns.empty()) return {};
  const plan::PlanPtr scan = plan::MakeScan(rows);
  plan::Expressions counts;
  for (const std::string& name : columns) {
    const plan::Column& column = scan->columns[FindField(rows->schema(), name).value()];
    counts.push_back(plan::MakeAggregateCall("count", {plan::MakeReference(column)}));
  }
  const Row values = lake.engine().Collect({.plan = plan::MakeAggregate(scan, {}, std::move(counts))}).at(0);
  std::vector<std::string> untyped;
  for (size_t index = 0; index < columns.size(); ++index) {
    if (values[index].integer() == 0) untyped.push_back(std::move(columns[index]));
  }
  return untyped;
}

plan::PlanPtr ConvertTakenRows(lake::Lake& lake, const FolderChange& change, const std::vector<lake::SideFile>& files,
                               const Schema& wanted, const std::vector<std::string>& untyped) {
  const Schema& old = change.before.value().taken.schema;
  const ReadOptions& options = change.settings.options;
  Schema stored = wanted;
  for (Field& column : stored) {
    const std::optional<size_t> index = FindField(old, column.name);
    if (!index) continue;
    const DataType& type = old[*index].type;
    if (!Widens(type, column.type)) {
      column.type = type;
    } else if (options.format != engine::FileFormat::kParquet) {
      column.type = WithOldDates(column.type, type);
    }
  }
  if (files.empty() || HaveSameColumns(stored, wanted)) return nullptr;

  const plan::PlanPtr rows = plan::MakeScan(lake::TableOfTaken(lake, change.view, stored).Read(files));
  plan::Expressions values;
  for (const Field& target : wanted) {
    const plan::Column& column = rows->columns[values.size()];
    const bool widens = Widens(column.type, target.type);
    if (!widens && std::ranges::count(untyped, column.name) == 0) RequireNoLoss(lake, change, rows, column, target.type);
    values.push_back(widens || MayConvert(column.type, target.type)
                         ? plan::MakeCast(plan::MakeReference(column), target.type,
                                          widens ? CastMode::kLegacy : CastMode::kTry, options.time_zone)
                         : plan::MakeNull(target.type));
  }
  return plan::MakeProject(rows, std::move(values), FieldNames(wanted));
}

}  // namespace mlv::ingest
