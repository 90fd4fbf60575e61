#include "statements/materialized_tables.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <system_error>
#include <tuple>

#include "base/cancellation.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/properties.h"
#include "plan/binder.h"
#include "sql/table_names.h"
#include "statements/execute.h"
#include "write/dropped.h"
#include "write/namespace.h"
#include "write/new_folder.h"

namespace mlv::statements {
namespace {

void DropForUndrop(Context& context, const lake::Object& object, write::DropMode mode) {
  if (write::DropObject(context.lake(), object, mode))
    context.output().Note(fmt::format("dropped {} {}", object.NameOfKind(), object.name.ToString()));
  context.catalog().Forget(object.name);
}

/// Drops `old` and then calls `create`, since a table cannot become a view in one commit, nor the reverse. If `create`
/// fails, the old object is undropped.
void ReplaceByOtherKind(Context& context, const lake::Object& old, const ast::Query& query,
                        const std::function<void()>& create) {
  for (const ast::QualifiedName& name : plan::ObjectsNamedIn(query)) {
    if (context.NameInAnyLake(name) != old.name) continue;
    throw Error(ErrorCode::kCycle,
                fmt::format("{} cannot read itself while {} changes", old.name.Quoted(), lake::kMaterializedProperty));
  }
  // A shortcut cannot be undropped.
  old.RequireChangeable();
  write::RequireMovable(old);
  // A table that is a symbolic link is dropped by deleting the link, so the link is made again.
  std::error_code ignored;
  const std::filesystem::path link_target =
      old.place.IsLink() ? std::filesystem::read_symlink(old.place.path(), ignored) : "";
  DropForUndrop(context, old, write::DropMode::kSetAside);
  try {
    create();
  } catch (const Error&) {
    const CancellationScope uncancelled({});
    if (!link_target.empty()) {
      write::DeleteLeftovers(old.place);
      std::filesystem::create_directory_symlink(link_target, old.place.path(), ignored);
    }
    const lake::ObjectPtr dropped = write::FindDropped(context.lake(), old);
    if (dropped && !lake::ReadObject(context.lake(), old.name)) write::UndropTable(context.lake(), *dropped);
    throw;
  }
  if (!old.snapshot || delta::TombstoneRetention(old.snapshot->metadata()) >= write::kSetAsideMillis) return;
  // The old object is no longer needed, so its own, shorter retention time applies.
  if (const lake::ObjectPtr dropped = write::FindDropped(context.lake(), old))
    std::ignore = write::DropObject(context.lake(), *dropped, write::DropMode::kKeepForUndrop);
}

/// dbt starts each statement with a comment such as {"app": "dbt", "node_id": "model.shop.orders"}.
bool IsSentForModel(std::string_view comment, const std::string& model) {
  constexpr std::string_view kKey = R"("node_id": "model.)";
  const size_t start = comment.find(kKey);
  if (start == std::string_view::npos) return false;
  const std::string_view rest = comment.substr(start + kKey.size());
  return ToLower(rest.substr(0, rest.find('"'))).ends_with("." + model);
}

}  // namespace

bool AsksToMaterialize(const delta::Properties& properties) {
  const auto found = properties.find(lake::kMaterializedProperty);
  if (found == properties.end()) return false;
  if (const std::optional<bool> asks = ParseBoolean(found->second)) return *asks;
  throw Error(ErrorCode::kInvalidProperty,
              fmt::format("{} must be true or false, not {}", lake::kMaterializedProperty, QuoteString(found->second)));
}

bool IsMaterializedTable(const lake::Object& object) {
  return object.kind == lake::ObjectKind::kMaterializedView && AsksToMaterialize(object.properties);
}

bool CreateOrReplaceMaterializedTable(Context& context, const ast::CreateTable& statement) {
  if (!statement.query) return false;
  const lake::ObjectPtr old = statement.or_replace ? context.catalog().Find(context.NameOf(statement.name)) : nullptr;
  const bool materializes = std::ranges::any_of(statement.clauses.properties, [](const ast::Property& property) {
    return At(property.position, [&] { return AsksToMaterialize({{property.key, property.value}}); });
  });
  if (!materializes) {
    if (!old || !IsMaterializedTable(*old)) return false;
    ReplaceByOtherKind(context, *old, *statement.query, [&] { Execute(context, statement); });
    return true;
  }
  const ast::CreateLakeView view{.name = statement.name,
                                 .or_replace = statement.or_replace,
                                 .clauses = statement.clauses,
                                 .query = statement.query};
  if (old && old->kind == lake::ObjectKind::kTable) {
    ReplaceByOtherKind(context, *old, *statement.query, [&] { Execute(context, view); });
  } else {
    Execute(context, view);
  }
  return true;
}

bool PostponeDrop(Context& context, const ast::Drop& statement, const lake::Object& object) {
  const bool is_plain = statement.if_exists && !statement.purge && statement.behavior == ast::DropBehavior::kDefault;
  if (!is_plain || !IsMaterializedTable(object) ||
      !IsSentForModel(context.TextAt({.offset = 0, .length = statement.name.position.offset}), object.name.name))
    return false;
  context.session().postponed_drop = object.name;
  context.output().Note(object.name.ToString() +
                        " stays until the next statement that writes, which may create it again");
  return true;
}

bool ResolvePostponedDrop(Context& context, const lake::ObjectName& name, const ast::Statement& next) {
  context.session().postponed_drop.reset();
  const auto* create = std::get_if<ast::CreateTable>(&next.node);
  if (create != nullptr && create->query && !create->if_not_exists && context.NameOf(create->name) == name) {
    ast::CreateTable replacement = *create;
    replacement.or_replace = true;
    Execute(context, replacement);
    return true;
  }
  if (const lake::ObjectPtr object = context.catalog().Find(name); object && IsMaterializedTable(*object))
    DropForUndrop(context, *object, write::DropMode::kKeepForUndrop);
  return false;
}

}  // namespace mlv::statements
