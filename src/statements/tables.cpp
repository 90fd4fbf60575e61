#include <fmt/format.h>

#include "base/text.h"
#include "lake/columns.h"
#include "lake/shortcut.h"
#include "plan/binder.h"
#include "runs/ledger.h"
#include "statements/declarations.h"
#include "statements/dependants.h"
#include "statements/execute.h"
#include "statements/materialized_tables.h"
#include "view/sensitivity.h"
#include "write/catalog_entries.h"
#include "write/clustering.h"
#include "write/namespace.h"
#include "write/table_writer.h"

namespace mlv::statements {
namespace {

void CommitMetadata(Context& context, const lake::Object& table, delta::Metadata metadata, std::string operation) {
  write::StagedCommit commit(context.LakeOf(table), table.place, table.RequireSnapshot());
  commit.transaction().SetMetadata(std::move(metadata));
  commit.transaction().SetOperation(std::move(operation));
  context.Commit(commit);
}

// ALTER TABLE may name a materialized view, as it may in Fabric, where that is a table like any other.
lake::ObjectPtr GetAltered(Context& context, ast::ObjectKind kind, const ast::QualifiedName& name) {
  lake::ObjectPtr object = context.GetObject(name);
  At(name.position, [&] {
    object->RequireChangeable();
    if (kind != ast::ObjectKind::kTable || object->kind != lake::ObjectKind::kMaterializedView) {
      object->RequireKind(KindOf(kind));
    }
    if (object->fault) throw Error(*object->fault);
  });
  return object;
}

void StoreProperties(Context& context, const lake::Object& object, delta::Properties properties,
                     std::string operation) {
  if (properties == object.properties) {
    context.output().Note(fmt::format("the properties of {} were so already", object.name.ToString()));
    return;
  }
  if (object.kind == lake::ObjectKind::kPlainView) {
    write::StorePlainView(context.lake(), object.name,
                          {object.RequireDefinition(), object.comment, std::move(properties)}, true);
  } else {
    delta::Metadata metadata = object.snapshot->metadata();
    metadata.properties = properties;
    CommitMetadata(context, object, std::move(metadata), std::move(operation));
    if (lake::IsMarkedSensitive(properties)) {
      lake::Catalog altered(context.lake());
      view::ForgetSensitiveRows(altered);
    }
  }
  context.output().Note("changed the properties of " + object.name.ToString());
}

void CreateShortcut(Context& context, const lake::ObjectName& name, const ast::CreateTable& statement) {
  const bool replaces = context.catalog().Find(name) != nullptr;
  const lake::Shortcut shortcut{statement.clauses.location.value(), statement.clauses.comment.value_or("")};
  At(statement.name.position, [&] { write::StoreShortcut(context.lake(), name, shortcut, statement.or_replace); });
  context.output().Note(fmt::format("{} shortcut {}", replaces ? "replaced" : "created", name.ToString()));
  if (replaces) ReportReplaced(context, name);
}

}  // namespace

void Execute(Context& context, const ast::CreateTable& statement) {
  const lake::ObjectName name = context.NameOf(statement.name);
  if (statement.if_not_exists && context.catalog().Find(name)) {
    context.output().Note(name.ToString() + " already exists");
    return;
  }
  if (statement.clauses.location) {
    CreateShortcut(context, name, statement);
    return;
  }
  if (CreateOrReplaceMaterializedTable(context, statement)) return;
  write::TableWrite write{
      .name = name,
      .mode = statement.or_replace ? write::WriteMode::kReplace : write::WriteMode::kCreate,
      .settings = context.session().settings,
      .engine = lake::DefaultEngine(),
      .partition_columns = NamesOf(statement.clauses.partitioned_by),
      .cluster_by = NamesOf(statement.clauses.cluster_by),
      .properties = PropertiesOfNew(statement.clauses.properties, lake::ObjectKind::kTable, context.session()),
      .comment = statement.clauses.comment.value_or("")};
  if (statement.query) {
    write.query = context.QueryOf(plan::BindQuery(*statement.query, context.Binding()));
  } else {
    for (const ast::ColumnDefinition& column : statement.columns)
      At(column.name.position, [&] { RefuseNestedNotNull(column.type); });
    write.columns = FieldsOf(statement.columns);
  }
  const auto written = At(statement.name.position, [&] { return write::WriteTable(context.catalog(), write); });
  context.WarnOfAll(written.warnings);
  context.output().Note(fmt::format("{} table {}{}", written.created ? "created" : "replaced", name.ToString(),
                                    statement.query ? " with " + Counted(written.rows, "row") : ""));
  if (!written.created) ReportReplaced(context, name);
}

void Execute(Context& context, const ast::SetProperties& statement) {
  const lake::ObjectPtr object = GetAltered(context, statement.kind, statement.name);
  delta::Properties properties = PropertiesOf(statement.properties, object->kind);
  properties.insert(object->properties.begin(), object->properties.end());
  StoreProperties(context, *object, std::move(properties), "SET TBLPROPERTIES");
}

void Execute(Context& context, const ast::UnsetProperties& statement) {
  const lake::ObjectPtr object = GetAltered(context, statement.kind, statement.name);
  delta::Properties properties = object->properties;
  for (const std::string& key : statement.keys) {
    lake::RefuseReservedProperty(key);
    const auto is_meant = [&](const auto& property) {
      return property.first.starts_with("delta.") ? EqualsIgnoreCase(property.first, key) : property.first == key;
    };
    if (std::erase_if(properties, is_meant) == 0 && !statement.if_exists) {
      context.output().Warn(fmt::format("{} has no property {}", object->name.ToString(), Quote(key)));
    }
  }
  StoreProperties(context, *object, std::move(properties), "UNSET TBLPROPERTIES");
}

void Execute(Context& context, const ast::SetComment& statement) {
  const lake::ObjectPtr object = context.GetObject(statement.name);
  At(statement.name.position, [&] { object->RequireChangeable(); });
  if (object->kind == lake::ObjectKind::kPlainView) {
    write::StorePlainView(context.lake(), object->name,
                          {object->RequireDefinition(), statement.comment, object->properties}, true);
  } else {
    delta::Metadata metadata = object->RequireSnapshot()->metadata();
    metadata.description = statement.comment;
    CommitMetadata(context, *object, std::move(metadata), "SET TBLPROPERTIES");
  }
  context.output().Note("changed the comment of " + object->name.ToString());
}

void Execute(Context& context, const ast::SetClustering& statement) {
  const lake::ObjectPtr table = context.GetWritableTable(statement.name);
  delta::Metadata metadata = table->snapshot->metadata();
  metadata.properties.erase(write::kClusterByProperty);
  write::StoreClusterColumns(lake::RequireColumns(metadata.schema, NamesOf(statement.columns), table->name.Quoted()),
                             metadata.properties);
  write::StagedCommit commit(context.LakeOf(*table), table->place, table->snapshot);
  commit.transaction().Alter(std::move(metadata));
  write::UpdateLiquidClustering(*table->snapshot, commit.transaction());
  commit.transaction().SetOperation("CLUSTER BY");
  context.Commit(commit);
  context.output().Note("changed the order of the rows that are added to " + table->name.ToString());
}

}  // namespace mlv::statements
