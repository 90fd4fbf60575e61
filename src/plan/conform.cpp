#include "plan/conform.h"

#include "plan/coercion.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

ExpressionPtr ConformStruct(const ExpressionPtr& value, const DataType& type, const Settings& settings) {
  const ExpressionPtr fields = MakeStruct(type.fields(), [&](size_t index) {
    const Field& field = type.fields()[index];
    const std::optional<size_t> source = FindField(value->type.fields(), field.name);
    return source ? Conform(MakeFieldAccess(value, *source), field.type, settings) : MakeNull(field.type);
  });
  return MakeIf(MakeCall("isnull", {value}), MakeNull(type),
                MakeCast(fields, type, CastMode::kLegacy, settings.time_zone));
}

}  // namespace

ExpressionPtr Conform(const ExpressionPtr& value, const DataType& type, const Settings& settings) {
  const DataType& old = value->type;
  if (old == type) return value;
  if (old.Is(TypeId::kStruct) && type.Is(TypeId::kStruct)) return ConformStruct(value, type, settings);
  ExpressionPtr result = value;
  if (old.Is(TypeId::kArray) && type.Is(TypeId::kArray)) {
    result = CallWithLambda("transform", value, 0,
                            [&](const ExpressionPtr& item) { return Conform(item, type.element(), settings); });
  } else if (old.Is(TypeId::kMap) && type.Is(TypeId::kMap)) {
    result = CallWithLambda("transform_values", value, 1,
                            [&](const ExpressionPtr& item) { return Conform(item, type.value(), settings); });
  } else if (old.IsNested()) {
    result = MakeCall("to_json", {value}, settings);
  }
  return MakeCast(result, type, CastMode::kAnsi, settings.time_zone);
}

PlanPtr ConformRows(const PlanPtr& rows, const Schema& columns, const Settings& settings) {
  const Schema given = SchemaOf(*rows);
  if (HaveSameColumns(given, columns)) return rows;
  Expressions values;
  for (const Field& column : columns) {
    const std::optional<size_t> index = FindField(given, column.name);
    values.push_back(index ? Conform(MakeReference(rows->columns[*index]), column.type, settings)
                           : MakeNull(column.type));
  }
  return MakeProject(rows, std::move(values), FieldNames(columns));
}

}  // namespace mlv::plan
