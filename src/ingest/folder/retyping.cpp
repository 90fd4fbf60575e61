#include "ingest/folder/retyping.h"

#include <fmt/format.h>

#include "base/cast.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"
#include "engine/engine.h"
#include "lake/files/queried_rows.h"
#include "lake/lake.h"
#include "plan/coercion.h"
#include "plan/functions/resolve.h"
#include "state/ingested_rows.h"

namespace mlv::ingest {
namespace {

/// Returns `wider`, but with DATE wherever `old` has it. If the reader of the side files widened those, a day would
/// start in UTC, and not in the zone of the times beside it.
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

/// Returns a condition that is true where a cast to `wanted` would not keep the value.
plan::ExpressionPtr IsLostIn(const plan::ExpressionPtr& value, const DataType& wanted, const std::string& zone) {
  const DataType& old = value->type;
  const plan::ExpressionPtr has_value = plan::MakeCall("isnotnull", {value});
  // Text has many spellings of one value, so it is compared with its most exact reading.
  DataType exact = old.Is(TypeId::kString) ? wanted : old;
  if (old.Is(TypeId::kString) && wanted.IsNumeric()) exact = TypeId::kDouble;
  if (old.Is(TypeId::kString) && wanted.Is(TypeId::kDate)) exact = TypeId::kTimestamp;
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

/// Throws kDataAtRisk if any row would lose its value.
plan::ExpressionPtr ConvertExactly(lake::Lake& lake, const FolderChange& change, const plan::PlanPtr& rows,
                                   const plan::Column& column, const DataType& wanted) {
  const plan::ExpressionPtr value = plan::MakeReference(column);
  const std::string& zone = change.settings.options.time_zone;
  const bool may_convert = MayConvert(column.type, wanted);
  const plan::ExpressionPtr is_lost =
      may_convert ? IsLostIn(value, wanted, zone) : plan::MakeCall("isnotnull", {value});
  const plan::Column& path = rows->columns.at(FindField(plan::SchemaOf(*rows), lake::kFilePathColumn).value());
  const plan::PlanPtr paths = plan::MakeSelection(plan::MakeFilter(rows, is_lost), {path});
  const std::vector<Row> losses = lake.engine().Collect({.plan = plan::MakeLimit(paths, 1)});
  if (losses.empty()) return may_convert ? plan::MakeCast(value, wanted, CastMode::kTry, zone) : plan::MakeNull(wanted);
  const std::string file = losses[0][0].text();
  throw Error(
      {.code = ErrorCode::kDataAtRisk,
       .message = fmt::format("column {} would become {}, which cannot hold a value of {} exactly, and that file "
                              "cannot be read again",
                              Quote(column.name), wanted.ToSql(), file),
       .hint = fmt::format("Declare the column as {}, and cast it in the query. Or give up that file's rows "
                           "with: {}",
                           column.type.ToSql(), ForgetStatement(change.view_name(), "FILES " + QuoteString(file)))});
}

}  // namespace

plan::PlanPtr ConvertIngestedRows(lake::Lake& lake, const FolderChange& change, const state::Files& files,
                                  const Schema& wanted, const PartPaths& untyped) {
  const Schema& old = change.before.value().ingested.schema;
  const formats::ReadOptions& options = change.settings.options;
  // Each column is read with a type as near to its new one as is safe.
  Schema stored = wanted;
  std::set<std::string> narrowed;
  for (Field& column : stored) {
    const std::optional<size_t> index = FindField(old, column.name);
    if (!index) continue;
    if (Widens(ReplaceParts(old[*index], untyped, TypeId::kNull), column.type)) {
      if (options.format != engine::FileFormat::kParquet) column.type = WithOldDates(column.type, old[*index].type);
      column.type = ReplaceParts(column, untyped, TypeId::kString);
    } else {
      column.type = old[*index].type;
      narrowed.insert(column.name);
    }
  }
  if (files.empty() || HaveSameColumns(stored, wanted)) return nullptr;

  const plan::PlanPtr rows = plan::MakeScan(state::StoreOfIngested(lake, change.folder, stored).Read(files));
  plan::Expressions values;
  for (const Field& target : wanted) {
    const plan::Column& column = rows->columns[values.size()];
    values.push_back(narrowed.contains(column.name)
                         ? ConvertExactly(lake, change, rows, column, target.type)
                         : plan::MakeCast(RetypeUntyped(column, untyped, target.type), target.type, CastMode::kLegacy,
                                          options.time_zone));
  }
  return plan::MakeProject(rows, std::move(values), FieldNames(wanted));
}

}  // namespace mlv::ingest
