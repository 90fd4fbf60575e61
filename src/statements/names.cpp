#include <fmt/format.h>

#include <ranges>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/links.h"
#include "statements/dependants.h"
#include "statements/execute.h"
#include "statements/materialized_tables.h"
#include "statements/new_views.h"
#include "write/catalog_entries.h"
#include "write/dropped.h"
#include "write/namespace.h"

namespace mlv::statements {
namespace {

/// Drops an object and its schedule. Returns false if another command has dropped or renamed it since it was read.
bool DropAndReport(Context& context, const lake::Object& object, bool purge) {
  if (!write::DropObject(context.lake(), object, purge ? write::DropMode::kPurge : write::DropMode::kKeepForUndrop))
    return false;
  SetAsideScheduleOfView(context, object);
  context.output().Note(fmt::format("dropped {} {}", object.NameOfKind(), object.name.ToString()));
  return true;
}

std::string DescribeMissedDrop(const lake::Object& object) {
  return object.Describe() + " was dropped, renamed or replaced by another command meanwhile";
}

// Dependants go first, so that an interruption leaves no view without its source.
void DropAll(Context& context, const lake::Graph& graph, const std::set<lake::ObjectName>& names, bool purge) {
  const std::vector<lake::ObjectName> order = graph.InDependencyOrder(names);
  for (const lake::ObjectName& name : order) write::RequireMovable(*context.catalog().Get(name));
  for (const lake::ObjectName& name : std::views::reverse(order)) {
    const lake::ObjectPtr object = context.catalog().Get(name);
    if (!DropAndReport(context, *object, purge)) context.output().Warn(DescribeMissedDrop(*object));
  }
}

// A failure here is only a warning, since the statement has already done its work.
void TryDeleteExpiredDrops(Context& context) {
  try {
    write::DeleteExpiredDrops(context.lake());
  } catch (const Error& error) {
    context.output().Warn(fmt::format("the dropped tables that have expired could not be deleted: {}", error.what()));
  }
}

lake::ObjectPtr GetOfKind(Context& context, ast::ObjectKind kind, const ast::QualifiedName& name) {
  return At(name.position, [&] {
    if (const lake::ObjectPtr found = context.catalog().Find(context.NameOf(name))) write::RequireMovable(*found);
    if (kind == ast::ObjectKind::kLakeView) return context.catalog().GetView(context.NameOf(name));
    lake::ObjectPtr object = context.GetObject(name);
    // Databricks drops and renames a streaming table as a TABLE.
    const bool is_called_table =
        (object->definition && object->definition->is_streaming) || IsMaterializedTable(*object);
    if (kind != ast::ObjectKind::kTable || !is_called_table) object->RequireKind(KindOf(kind));
    return object;
  });
}

}  // namespace

void Execute(Context& context, const ast::CreateSchema& statement) {
  const std::string schema = context.SchemaOf(statement.name);
  if (lake::SchemaExists(context.lake().root(), schema)) {
    if (!statement.if_not_exists) {
      throw Error({.code = ErrorCode::kSchemaExists,
                   .message = fmt::format("schema {} already exists", Quote(schema)),
                   .position = statement.name.position,
                   .hint = "Add IF NOT EXISTS to leave it."});
    }
    context.output().Note(fmt::format("schema {} already exists", schema));
    return;
  }
  write::CreateSchema(context.lake(), schema);
  context.output().Note("created schema " + schema);
  if (statement.comment || !statement.properties.empty()) {
    context.output().Warn("a schema is only a folder, so its comment and properties are not kept");
  }
}

void Execute(Context& context, const ast::DropSchema& statement) {
  const std::string schema = context.SchemaOf(statement.name);
  if (schema == lake::kDefaultSchema) {
    throw Error({.code = ErrorCode::kInvalidName,
                 .message = fmt::format("the default schema {} cannot be dropped", Quote(schema)),
                 .position = statement.name.position});
  }
  if (statement.if_exists && !lake::SchemaExists(context.lake().root(), schema)) return;
  At(statement.name.position, [&] {
    lake::RequireSchema(context.lake().root(), schema);
    lake::RefuseLink(lake::SchemaFolder(context.lake().root(), schema));
  });

  std::set<lake::ObjectName> names;
  for (const lake::ObjectPtr& object : context.catalog().List(schema)) names.insert(object->name);
  std::vector<lake::Task> tasks = lake::ListTasks(context.lake());
  std::erase_if(tasks, [&](const lake::Task& task) { return task.name.schema != schema; });
  const int64_t count = std::ssize(names) + std::ssize(tasks);
  if (count > 0 && statement.behavior != ast::DropBehavior::kCascade) {
    throw Error({.code = ErrorCode::kSchemaNotEmpty,
                 .message = fmt::format("schema {} still has {}", Quote(schema), Counted(count, "object")),
                 .position = statement.name.position,
                 .hint = "Add CASCADE to drop them too."});
  }
  const lake::Graph graph(context.catalog(), {});
  DropAll(context, graph, names, statement.purge);
  for (const lake::Task& task : tasks) write::DropTask(context.lake(), task.name);
  for (const lake::ObjectName& name : names) ReportGone(context, graph, name, names);
  write::DropSchema(context.lake(), schema);
  context.output().Note("dropped schema " + schema);
  TryDeleteExpiredDrops(context);
}

void Execute(Context& context, const ast::Drop& statement) {
  if (statement.kind != ast::ObjectKind::kLakeView && context.FindTemporaryView(statement.name) != nullptr) {
    const std::string name = ToLower(statement.name.parts.back());
    context.session().temporary_views.erase(name);
    context.output().Note("dropped temporary view " + name);
    return;
  }
  const lake::ObjectName name = context.NameOf(statement.name);
  if (statement.if_exists && !context.catalog().Find(name)) {
    context.output().Note(fmt::format("there is no {} to drop", name.ToString()));
    return;
  }
  const lake::ObjectPtr object = GetOfKind(context, statement.kind, statement.name);
  if (PostponeDrop(context, statement, *object)) return;
  const lake::Graph graph(context.catalog(), {});
  const std::vector<lake::ObjectName>& dependants = graph.Get(name).dependants;
  if (statement.behavior == ast::DropBehavior::kRestrict && !dependants.empty()) {
    throw Error({.code = ErrorCode::kHasDependants,
                 .message = fmt::format("{} is read by {}", object->Describe(), lake::JoinNames(dependants)),
                 .position = statement.name.position,
                 .hint = "Write CASCADE to drop those views too, or leave out RESTRICT to keep them as they are."});
  }
  const bool cascades = statement.behavior == ast::DropBehavior::kCascade;
  if (cascades) DropAll(context, graph, graph.Downstream(name), statement.purge);
  if (!DropAndReport(context, *object, statement.purge)) {
    // Running the statement again would drop whatever has the name now.
    if (!statement.if_exists) throw Error(ErrorCode::kTableNotFound, DescribeMissedDrop(*object));
    context.output().Warn(DescribeMissedDrop(*object));
    return;
  }
  if (!cascades) ReportGone(context, graph, name);
  TryDeleteExpiredDrops(context);
}

void Execute(Context& context, const ast::Rename& statement) {
  const lake::ObjectPtr object = GetOfKind(context, statement.kind, statement.name);
  // As in Spark, a bare new name stays in the schema of the old one.
  const lake::ObjectName to = At(statement.new_name.position, [&] {
    return context.lake().ResolveName(statement.new_name.parts, object->name.schema);
  });
  const lake::Graph graph(context.catalog(), {});
  At(statement.new_name.position, [&] { write::RenameObject(context.lake(), object->name, to); });
  context.output().Note(fmt::format("renamed {} to {}", object->name.ToString(), to.ToString()));
  ReportGone(context, graph, object->name);
  RenameScheduleOfView(context, object->name, to);
}

}  // namespace mlv::statements
