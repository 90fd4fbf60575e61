#include "formats/json/json_typer.h"

#include <fmt/format.h>

#include "base/text.h"
#include "formats/column_set.h"

namespace mlv::formats {
namespace {

bool HasScalars(const Shape& shape) { return shape.has_strings || shape.has_numbers || shape.has_booleans; }

}  // namespace

void JsonTyper::Learn(const std::string& name, const Shape& shape) {
  FileStyle style;
  if (shape.profile.needs_order) typer_.Learn({.name = name, .parts = {{.profile = &shape.profile, .style = &style}}});
  if (shape.element) Learn(name, *shape.element);
  for (const auto& field : shape.fields) Learn(name + "." + StorableName(field->key), *field);
}

JsonTarget JsonTyper::AssignType(const TypedColumn& column, const Shape& shape) {
  const TypeId kind = column.type.Is(TypeId::kNull) ? KindOfNewColumn(column.name, shape) : column.type.id();
  if (kind == TypeId::kString || kind == TypeId::kBinary) return {.name = column.name, .type = kind};
  const bool is_nested = kind == TypeId::kStruct || kind == TypeId::kArray || kind == TypeId::kMap;
  needs_check_ = needs_check_ || (shape.has_objects && (kind != TypeId::kStruct || shape.is_dictionary)) ||
                 (shape.element && kind != TypeId::kArray) || (is_nested && HasScalars(shape));
  if (!is_nested) return AssignScalarType(column, shape);
  return kind == TypeId::kStruct ? AssignStructType(column, shape) : AssignCollectionType(column, shape);
}

/// Returns the kind of type for a column that is neither known nor declared, or that of NULL if its values must decide.
TypeId JsonTyper::KindOfNewColumn(const std::string& name, const Shape& shape) {
  const ColumnProfile& values = shape.profile;
  const auto keep_as_text = [&](std::string_view reason) {
    inspection_.Note(fmt::format("Column {} stays text: {}.", Quote(name), reason));
    return TypeId::kString;
  };
  const std::array kinds{shape.has_strings, shape.has_numbers, shape.has_booleans, shape.has_objects,
                         shape.element != nullptr};
  if (std::ranges::count(kinds, true) > 1) return keep_as_text("it holds JSON values of different kinds");
  if (shape.is_dictionary)
    return keep_as_text("its objects have too many different keys for a STRUCT; it may be a MAP");
  if (shape.has_objects) return shape.fields.empty() ? TypeId::kString : TypeId::kStruct;
  if (shape.element) return TypeId::kArray;
  if (!shape.has_strings) return TypeId::kNull;
  if (values.MostNumbers() == values.total) return keep_as_text("its numbers stand in quotes");
  return values.MostDates() == values.total ? TypeId::kNull : TypeId::kString;
}

JsonTarget JsonTyper::AssignStructType(const TypedColumn& column, const Shape& shape) {
  const bool may_add =
      column.type.Is(TypeId::kNull) || (!column.is_declared && inspection_.request().columns == ColumnRule::kGrow);
  Schema fields = column.type.fields();
  JsonTarget target{.name = column.name};
  for (size_t index = 0; index < fields.size(); ++index)
    target.child_indexes.emplace(NameKey(fields[index].name), index);
  const Shape absent;
  std::vector<const Shape*> shapes(fields.size(), &absent);
  for (const auto& field : shape.fields) {
    if (may_add && target.child_indexes.emplace(NameKey(field->key), fields.size()).second) {
      fields.push_back({.name = StorableName(field->key)});
      shapes.push_back(&absent);
      if (fields.back().name != field->key) {
        inspection_.Note(fmt::format("Field {} of {} is named {}.", Quote(field->key), Quote(column.name),
                                     Quote(fields.back().name)));
      }
    }
    const auto found = target.child_indexes.find(NameKey(field->key));
    needs_check_ = needs_check_ || found == target.child_indexes.end();
    if (found == target.child_indexes.end()) continue;
    const size_t index = found->second;
    shapes[index] = field.get();
    for (const std::string& spelling : field->spellings) target.child_indexes.emplace(spelling, index);
  }
  for (size_t index = 0; index < fields.size(); ++index) {
    Field& field = fields[index];
    target.children.push_back(
        AssignType({column.name + "." + field.name, field.type, column.is_declared}, *shapes[index]));
    field.type = target.children.back().type;
  }
  target.type = DataType::Struct(std::move(fields));
  return target;
}

JsonTarget JsonTyper::AssignCollectionType(const TypedColumn& column, const Shape& shape) {
  const Shape absent;
  JsonTarget target{.name = column.name, .type = column.type};
  if (column.type.Is(TypeId::kMap)) {
    for (const Field& field : column.type.fields())
      target.children.push_back(AssignType({column.name, field.type, true}, absent));
    return target;
  }
  const DataType element = column.type.Is(TypeId::kArray) ? column.type.element() : DataType();
  target.children.push_back(
      AssignType({column.name, element, column.is_declared}, shape.element ? *shape.element : absent));
  target.type = DataType::Array(target.children[0].type);
  return target;
}

JsonTarget JsonTyper::AssignScalarType(TypedColumn column, const Shape& shape) {
  FileStyle style{.file = shape.ambiguous_file};
  column.parts = {{.profile = &shape.profile, .style = &style}};
  typer_.AssignType(column);
  needs_check_ = needs_check_ || column.parts[0].needs_check;
  return {.name = column.name, .type = column.type, .spelling = column.parts[0].spelling};
}

}  // namespace mlv::formats
