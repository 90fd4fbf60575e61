#include "plan/fields_by_name.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Returns the position of the field of `given` that is assigned to the target's field at `index`. The two types are of
/// the same kind, and have equally many fields.
size_t SourceOfField(const DataType& given, const DataType& target, size_t index) {
  const auto is_given = [&](const Field& field) { return FindField(given.fields(), field.name).has_value(); };
  const std::string& name = target.fields()[index].name;
  if (const std::optional<size_t> found = FindField(given.fields(), name)) return *found;
  if (std::ranges::none_of(target.fields(), is_given)) return index;
  throw Error({.code = ErrorCode::kTypeMismatch,
               .message = fmt::format("a {} cannot be assigned to a {}, since it has no field {}", given.ToSql(),
                                      target.ToSql(), Quote(name)),
               .hint = "Fields are matched by name. To match them by position, CAST the value."});
}

bool NeedsOrdering(const DataType& given, const DataType& target) {
  if (given.id() != target.id() || given.fields().size() != target.fields().size()) return false;
  for (size_t index = 0; index < target.fields().size(); ++index) {
    if (SourceOfField(given, target, index) != index) return true;
    if (NeedsOrdering(given.fields()[index].type, target.fields()[index].type)) return true;
  }
  return false;
}

}  // namespace

ExpressionPtr OrderFieldsByName(const ExpressionPtr& value, const DataType& target) {
  if (!NeedsOrdering(value->type, target)) return value;
  const auto order_parts = [&](std::string_view function, const ExpressionPtr& collection, size_t index) {
    return CallWithLambda(function, collection, index, [&](const ExpressionPtr& part) {
      return OrderFieldsByName(part, target.fields()[index].type);
    });
  };
  if (target.Is(TypeId::kArray)) return order_parts("transform", value, 0);
  if (target.Is(TypeId::kMap)) return order_parts("transform_values", order_parts("transform_keys", value, 0), 1);
  const ExpressionPtr ordered = MakeStruct(target.fields(), [&](size_t index) {
    const size_t source = SourceOfField(value->type, target, index);
    return OrderFieldsByName(MakeFieldAccess(value, source), target.fields()[index].type);
  });
  return MakeIf(MakeCall("isnull", {value}), MakeNull(ordered->type), ordered);
}

}  // namespace mlv::plan
