#include "plan/binder/star.h"

#include <fmt/format.h>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

Names FieldsAsNames(const ExpressionPtr& value, std::string_view use) {
  if (!value->type.Is(TypeId::kStruct)) {
    throw Error(ErrorCode::kTypeMismatch,
                fmt::format("{} needs a table or a struct, not {}", use, value->type.ToSql()));
  }
  Names names;
  for (const Field& field : value->type.fields()) {
    names.push_back({.name = field.name, .value = MakeFieldAccess(value, names.size())});
  }
  return names;
}

Names NamesUnder(const std::vector<std::string>& qualifier, Position position, const ExpressionBinder& binder) {
  Names names;
  for (const Scope* level = binder.clause().scope; level != nullptr && names.empty(); level = level->next) {
    for (const Name& name : *level->names) {
      if (name.is_metadata) continue;
      if (qualifier.empty() ? !name.hidden : HasQualifier(name, qualifier)) names.push_back(name);
    }
    if (qualifier.empty()) return names;
  }
  // Spark lists a table's hidden columns of USING before its others.
  std::ranges::stable_partition(names, &Name::hidden);
  if (!names.empty() || qualifier.empty()) return names;
  return FieldsAsNames(binder.Bind({.node = ast::ColumnReference{qualifier}, .position = position}), "`.*`");
}

/// Removes the column, or the field of a column, that `parts` names.
void RemoveName(Names& names, std::span<const std::string> parts, const Settings& settings) {
  const Scope scope{.names = &names};
  const NameMatch match = FindName(&scope, parts);
  if (match.name == nullptr) ThrowUnresolvedName(&scope, parts);
  const auto place = names.begin() + (match.name - names.data());
  if (match.parts_used == parts.size()) {
    names.erase(place);
    return;
  }
  Names fields = FieldsAsNames(place->value, "EXCEPT with a dot");
  RemoveName(fields, parts.subspan(match.parts_used), settings);
  place->value = StructOfNames(fields, settings);
}

void ReplaceName(Names& names, const ast::Expression& replacement, const ExpressionBinder& binder) {
  const auto& alias = std::get<ast::Alias>(replacement.node);
  const std::span parts(&alias.names[0].name, 1);
  const Scope scope{.names = &names};
  const NameMatch match = FindName(&scope, parts);
  if (match.name == nullptr) ThrowUnresolvedName(&scope, parts);
  names[static_cast<size_t>(match.name - names.data())] = {.name = parts[0], .value = binder.Bind(*alias.operand)};
}

}  // namespace

ExpressionPtr StructOfNames(const Names& names, const Settings& settings) {
  if (names.empty()) ThrowUnsupported("a struct without fields");
  Expressions arguments;
  for (const Name& name : names) Append(arguments, {MakeString(name.name), name.value});
  return MakeCall("named_struct", std::move(arguments), settings);
}

Names ExpandStar(const ast::Expression& star, const ExpressionBinder& binder) {
  const auto& written = std::get<ast::Star>(star.node);
  Names names = BindAt(star.position, [&] { return NamesUnder(written.qualifier, star.position, binder); });
  for (const ast::QualifiedName& excluded : written.except) {
    BindAt(excluded.position, [&] { RemoveName(names, excluded.parts, binder.settings()); });
  }
  if (written.replacement)
    BindAt(written.replacement->position, [&] { ReplaceName(names, *written.replacement, binder); });
  if (written.only) {
    if (*written.only < 1 || *written.only > std::ssize(names)) {
      throw Error({.code = ErrorCode::kInvalidQuery,
                   .message = fmt::format("GROUP BY {} is outside the input, which has {}", *written.only,
                                          Counted(std::ssize(names), "column")),
                   .position = star.position});
    }
    names = Names{names[static_cast<size_t>(*written.only - 1)]};
  }
  for (Name& name : names) name.value = binder.Mention(name.value, star.position);
  return names;
}

}  // namespace mlv::plan
