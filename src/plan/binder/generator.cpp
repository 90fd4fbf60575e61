#include "plan/binder/generator.h"

#include <fmt/format.h>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/binder/call_binder.h"
#include "plan/functions/function.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {

PlanPtr BoundGenerator::Over(PlanPtr input) const {
  Columns columns = Concatenate(input->columns, {element, position});
  return MakePlan(node, std::move(columns), {std::move(input)});
}

BoundGenerator BindGenerator(const ast::Expression& call, const std::vector<ast::Identifier>& names,
                             const ExpressionBinder& binder) {
  const ExpressionPtr bound =
      BindAt(call.position, [&] { return BindGeneratorCall(std::get<ast::Call>(call.node), binder); });
  const GeneratorShape shape = bound->As<Call>()->function->generator;
  const ExpressionPtr& argument = bound->children.at(0);
  const bool is_map = argument->type.Is(TypeId::kMap);
  const ExpressionPtr array = is_map ? MakeCall("map_entries", {argument}, binder.settings()) : argument;

  const Generate node{.array = array, .outer = shape.outer};
  BoundGenerator generator{
      .node = node, .element = NewColumn("col", array->type.element()), .position = NewColumn("pos", TypeId::kInt)};
  if (shape.has_position) generator.outputs.push_back({.name = "pos", .value = MakeReference(generator.position)});
  const ExpressionPtr element = MakeReference(generator.element);
  if (is_map || shape.has_fields) {
    const Schema& fields = element->type.fields();
    for (size_t index = 0; index < fields.size(); ++index) {
      generator.outputs.push_back({.name = fields[index].name, .value = MakeFieldAccess(element, index)});
    }
  } else {
    generator.outputs.push_back({.name = "col", .value = element});
  }
  RenameColumns(generator.outputs, names);
  return generator;
}

void RenameColumns(Names& columns, const std::vector<ast::Identifier>& names) {
  if (names.empty()) return;
  if (names.size() != columns.size()) {
    throw Error({.code = ErrorCode::kColumnCountMismatch,
                 .message = fmt::format("{} given for {}", Counted(std::ssize(names), "name"),
                                        Counted(std::ssize(columns), "column")),
                 .position = names.front().position});
  }
  for (size_t index = 0; index < names.size(); ++index) columns[index].name = names[index].name;
}

}  // namespace mlv::plan
