#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/engine.h"
#include "lake/catalog.h"
#include "lake/engines.h"
#include "lake/object.h"
#include "plan/bind_context.h"
#include "sql/statement.h"
#include "statements/output.h"
#include "statements/session.h"

namespace mlv::write {
class StagedCommit;
}

namespace mlv::statements {

// The keys of the settings that have an effect, besides those in plan::Settings.
inline constexpr std::string_view kOverwriteModeKey = "spark.sql.sources.partitionOverwriteMode";
inline constexpr std::string_view kRetentionCheckKey = "spark.databricks.delta.retentionDurationCheck.enabled";
inline constexpr std::string_view kAutoMergeKey = "spark.databricks.delta.schema.autoMerge.enabled";
/// This prefix, followed by a property such as "enableDeletionVectors", sets its default for new tables and views.
inline constexpr std::string_view kDefaultPropertyPrefix = "spark.databricks.delta.properties.defaults.";
/// Fabric's switch for deletion vectors on new views.
inline constexpr std::string_view kViewVectorsKey = "spark.materialized.lake.views.dv.auto.create.enabled";

struct TemporaryView {
  plan::InlineView query;
  /// The temporary views that existed when this one was created. Any other name in its query always means a lake
  /// object.
  std::set<std::string> sees;
};

struct Variable {
  DataType type;
  Value value;
};

/// The state that lasts from one statement of a session to the next.
struct SessionState {
  lake::Lake* lake = nullptr;
  Access access = Access::kAll;
  /// The only schemas whose tables and views may be read. Empty if there is no such limit.
  std::set<std::string> schemas;
  bool refreshes_unchanged_views = false;
  Activity activity;
  /// The table whose DROP waits for the session's next write. See materialized_tables.h.
  std::optional<lake::ObjectName> postponed_drop;
  std::string schema{lake::kDefaultSchema};
  plan::Settings settings;
  /// All other settings that were accepted, by key in lower case.
  std::map<std::string, std::string> other_settings;
  /// The temporary views and the declared variables, by name in lower case.
  std::map<std::string, TemporaryView> temporary_views;
  std::map<std::string, Variable> variables;
  /// The values of the parameter markers while EXECUTE IMMEDIATE runs, by names such as ":day" and "?1".
  std::optional<std::map<std::string, Variable>> parameters;

  bool MaySee(const std::string& name) const { return schemas.empty() || schemas.contains(name); }
  bool MaySee(const lake::ObjectName& name) const;
  /// Returns a value from `other_settings`, or an empty string if the key is not set.
  std::string Setting(std::string_view key) const;
  bool MergesSchemas() const;
  /// Returns `other_settings` together with the two in `settings`.
  std::map<std::string, std::string> AllSettings() const;
};

/// What one attempt at a statement works with: the session, the lake at one moment, and one reading of the clock. It is
/// also the binder's catalog, in which the session's temporary views hide lake objects of the same name.
class Context final : public plan::Catalog {
 public:
  Context(SessionState& session, std::string_view script, Output& output, lake::Catalog& catalog);

  SessionState& session() const { return *session_; }
  lake::Lake& lake() const { return *session_->lake; }
  lake::Catalog& catalog() { return catalog_; }
  Output& output() const { return *output_; }

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override;
  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override;
  /// Throws kNotAllowed for files outside the lake, unless the session may reach them.
  void RequireAccessTo(const ast::FileRead& files) const;
  void RequireAccessToLocation(const std::string& location) const;
  plan::PlanPtr ResolveRejectedRows(const plan::TableRequest& view) override;
  plan::PlanPtr ResolveChanges(const plan::TableRequest& table, const plan::Expressions& bounds) override;
  plan::PlanPtr FindInformation(const plan::TableRequest& request) override;
  plan::ExpressionPtr FindVariable(const std::string& name) override;
  std::optional<Value> Evaluate(const plan::ExpressionPtr& constant) override;
  plan::BindContext Binding();
  /// The engine for the statement's own query. Internal work uses lake().engine(), which is always the embedded one.
  engine::Engine& engine() const;
  engine::Query QueryOf(plan::PlanPtr plan) const { return {.plan = std::move(plan), .clock_micros = clock_micros_}; }

  /// Returns the temporary view of this name, or null if there is none.
  const TemporaryView* FindTemporaryView(const ast::QualifiedName& name) const;
  /// The temporary views that binding has met, at any depth.
  const std::set<std::string>& temporary_views_read() const { return temporary_views_read_; }

  /// Throws kNotAllowed if the session is limited to some schemas.
  void RequireWholeLake(std::string_view what) const;

  /// Resolves a name in this lake. Throws kNotAllowed if the session may not see the object.
  lake::ObjectName NameOf(const ast::QualifiedName& name) const;
  /// Resolves a name in this lake or an attached one. Throws kNotAllowed if the session may not see the object.
  lake::ObjectName NameInAnyLake(const ast::QualifiedName& name);
  std::string SchemaOf(const ast::QualifiedName& name) const;
  /// Resolves the name of an existing schema, or throws kSchemaNotFound. The lake's name and `default` mean the default
  /// schema, unless a schema has that name.
  std::string GetSchema(const ast::QualifiedName& name) const;
  /// Gets an object of this lake. Throws kTableNotFound, or kWrongObjectType for a temporary view.
  lake::ObjectPtr GetObject(const ast::QualifiedName& name);
  /// Gets an object for a statement that only looks at it, and so may look into other lakes.
  lake::ObjectPtr GetReadable(const ast::QualifiedName& name);
  /// Returns the lake that the object belongs to.
  lake::Lake& LakeOf(const lake::Object& object) { return catalog_.lakes().Open(object.name.lake); }
  /// Gets a table whose rows the statement may change, or throws.
  lake::ObjectPtr GetWritableTable(const ast::QualifiedName& name);

  /// Returns the script's text at a position.
  std::string TextAt(Position position) const { return std::string(script_.substr(position.offset, position.length)); }

  /// Commits, and passes any warnings of the upkeep that follows on to the output.
  delta::SnapshotPtr Commit(write::StagedCommit& commit) const;

  /// Gives a whole result to the output.
  void Show(const Schema& schema, const std::vector<Row>& rows) const;
  void WarnOfAll(const std::vector<std::string>& warnings) const {
    for (const std::string& warning : warnings) output_->Warn(warning);
  }

 private:
  class ViewScope;

  std::variant<plan::TablePtr, plan::InlineView> ResolveTemporary(const plan::TableRequest& request);
  std::variant<plan::TablePtr, plan::InlineView> ResolveStored(const plan::TableRequest& request);
  lake::ObjectName Admit(lake::ObjectName name) const;
  void RefuseTemporaryView(const ast::QualifiedName& name) const;

  SessionState* session_;
  std::string_view script_;
  Output* output_;
  lake::Catalog& catalog_;
  int64_t clock_micros_;
  std::set<std::string> temporary_views_read_;
};

/// Calls `action`, and points an error that has no position yet at `position`.
template <typename Action>
auto At(Position position, Action action) {
  try {
    return action();
  } catch (Error& error) {
    error.PointAt(position);
    throw;
  }
}

/// Returns the schema of a result whose columns all have the type STRING.
Schema TextColumns(const std::vector<std::string>& names);
std::vector<std::string> NamesOf(const std::vector<ast::Identifier>& identifiers);
lake::ObjectKind KindOf(ast::ObjectKind kind);
/// Checks properties, and normalizes the spelling of Delta's keys. Throws for a reserved key, and for a value that an
/// object of this kind cannot have.
delta::Properties PropertiesOf(const std::vector<ast::Property>& properties, lake::ObjectKind kind);
/// Like PropertiesOf, but adds the session's defaults for a new table or materialized view.
delta::Properties PropertiesOfNew(const std::vector<ast::Property>& properties, lake::ObjectKind kind,
                                  const SessionState& session);

}  // namespace mlv::statements
