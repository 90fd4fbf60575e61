#include "statements/context.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/columns.h"
#include "delta/properties.h"
#include "engine/engine.h"
#include "engine/sources.h"
#include "ingest/folder/settings.h"
#include "lake/ages.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"
#include "refresh/mode.h"
#include "statements/information_schema.h"
#include "statements/materialized_tables.h"
#include "statements/table_changes.h"
#include "view/partition_times.h"
#include "view/rejected_rows.h"
#include "write/file_layout.h"
#include "write/staged_commit.h"
#include "write/table_writer.h"

namespace mlv::statements {
namespace {

void RefuseUnknownValue(const delta::Properties& property, lake::ObjectKind kind) {
  refresh::ModeOf(property);
  lake::MaxAgeOf(property);
  delta::PartitionTimeZone({.properties = property});
  lake::EngineOf(property);
  write::DeclaredLayout(property);
  if (property.contains(lake::kEngineProperty) && kind != lake::ObjectKind::kMaterializedView)
    throw Error(ErrorCode::kInvalidProperty,
                fmt::format("only a materialized view can have {}", lake::kEngineProperty));
  if (lake::TargetLagOf(property) && kind != lake::ObjectKind::kMaterializedView)
    throw Error(ErrorCode::kInvalidProperty,
                fmt::format("only a materialized view can have {}", lake::kTargetLagProperty));
  if (AsksToMaterialize(property) && kind != lake::ObjectKind::kMaterializedView)
    throw Error(ErrorCode::kInvalidProperty,
                fmt::format("{} is for CREATE TABLE with a query", lake::kMaterializedProperty));
  const bool is_sensitive = lake::IsMarkedSensitive(property);
  if (kind == lake::ObjectKind::kMaterializedView) {
    ingest::ModesOf(property);
  } else if (is_sensitive) {
    throw Error({.code = ErrorCode::kInvalidProperty,
                 .message = fmt::format("{} protects only a materialized view", lake::kSensitiveProperty),
                 .hint = "Set it on the first views that read the sensitive values. Those downstream inherit it."});
  }
}

void RefuseAppendOnly(const ast::Property& property) {
  if (!EqualsIgnoreCase(property.key, "delta.appendOnly") || !EqualsIgnoreCase(property.value, "true")) return;
  throw Error(ErrorCode::kInvalidProperty, "a materialized view cannot be append-only, since a refresh removes rows");
}

bool MayBeTemporary(const lake::Lake& lake, const ast::QualifiedName& name) {
  return name.parts.size() == 1 || (name.parts.size() == 2 && EqualsIgnoreCase(name.parts[0], lake::kLivePrefix) &&
                                    !lake::SchemaExists(lake.root(), lake::kLivePrefix));
}

}  // namespace

std::string SessionState::Setting(std::string_view key) const {
  const auto found = other_settings.find(ToLower(key));
  return found == other_settings.end() ? "" : found->second;
}

bool SessionState::MaySee(const lake::ObjectName& name) const {
  return schemas.empty() || (schemas.contains(name.schema) && !name.is_attached() && !lake::IsLedger(name));
}

bool SessionState::MergesSchemas() const { return EqualsIgnoreCase(Setting(kAutoMergeKey), "true"); }

Context::Context(SessionState& session, std::string_view script, Output& output, lake::Catalog& catalog)
    : session_(&session), script_(script), output_(&output), catalog_(catalog), clock_micros_(NowMicros()) {}

/// The catalog for a view's query, which sees only the temporary views that existed when the view was created.
class Context::ViewScope final : public plan::Catalog {
 public:
  /// Makes the scope of a stored view, which sees no temporary view.
  explicit ViewScope(Context& context) : context_(&context) {}
  ViewScope(Context& context, std::set<std::string> temporary_views)
      : context_(&context), temporary_views_(std::move(temporary_views)), is_temporary_(true) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override {
    const bool is_temporary =
        MayBeTemporary(context_->lake(), request.name) && temporary_views_.contains(ToLower(request.name.parts.back()));
    if (is_temporary) return context_->ResolveTemporary(request);
    // A stored view may expose tables that its readers cannot read themselves, so only a temporary one is checked.
    if (is_temporary_) context_->Admit(context_->catalog_.NameOf(request));
    return context_->ResolveStored(request);
  }

  /// A stored view needs no check, since whoever created it was allowed to read the files.
  plan::PlanPtr ResolveFiles(const plan::FileRequest& request) override {
    if (is_temporary_) context_->RequireWholeLake("files");
    return context_->catalog_.ResolveFiles(request);
  }

  plan::PlanPtr ResolveRejectedRows(const plan::TableRequest& view) override {
    return context_->ResolveRejectedRows(view);
  }

  plan::PlanPtr ResolveChanges(const plan::TableRequest& table, const plan::Expressions& bounds) override {
    return context_->ResolveChanges(table, bounds);
  }

  plan::PlanPtr FindInformation(const plan::TableRequest& request) override {
    return context_->FindInformation(request);
  }

  plan::ExpressionPtr FindVariable(const std::string& name) override {
    return is_temporary_ ? context_->FindVariable(name) : nullptr;
  }

  std::optional<Value> Evaluate(const plan::ExpressionPtr& constant) override { return context_->Evaluate(constant); }

 private:
  Context* context_;
  std::set<std::string> temporary_views_;
  bool is_temporary_ = false;
};

std::variant<plan::TablePtr, plan::InlineView> Context::Resolve(const plan::TableRequest& request) {
  if (FindTemporaryView(request.name) != nullptr) return ResolveTemporary(request);
  Admit(catalog_.NameOf(request));
  return ResolveStored(request);
}

lake::ObjectName Context::Admit(lake::ObjectName name) const {
  constexpr size_t kMostNoted = 100;
  if (session_->activity.objects.size() < kMostNoted) session_->activity.objects.insert(name.ToString());
  if (session_->MaySee(name)) return name;
  // The binder looks up any unknown function here, and expects "not found" if there is none.
  throw Error({.code = name.is_of_function() ? ErrorCode::kTableNotFound : ErrorCode::kNotAllowed,
               .message = "this token may not read " + name.Quoted(),
               .hint = fmt::format("It reads the schemas {}.", fmt::join(session_->schemas, ", "))});
}

void Context::RequireWholeLake(std::string_view what) const {
  if (!session_->schemas.empty())
    throw Error(ErrorCode::kNotAllowed, fmt::format("a token that is limited to schemas may not read {}", what));
}

std::variant<plan::TablePtr, plan::InlineView> Context::ResolveTemporary(const plan::TableRequest& request) {
  const std::string name = ToLower(request.name.parts.back());
  const TemporaryView* view = FindTemporaryView(request.name);
  if (view == nullptr) throw Error(ErrorCode::kTableNotFound, "there is no longer a temporary view " + Quote(name));
  if (request.version || request.timestamp_micros) RefuseTemporaryView(request.name);
  temporary_views_read_.insert(name);
  plan::InlineView query = view->query;
  query.catalog = std::make_shared<ViewScope>(*this, view->sees);
  return query;
}

std::variant<plan::TablePtr, plan::InlineView> Context::ResolveStored(const plan::TableRequest& request) {
  auto resolved = catalog_.Resolve(request);
  if (auto* view = std::get_if<plan::InlineView>(&resolved)) {
    view->catalog = std::make_shared<ViewScope>(*this);
  } else if (const auto* rows = engine::TableStorage(*std::get<plan::TablePtr>(resolved)).In<engine::DeltaSource>()) {
    view::RefuseAmbiguousPartitionTimes(catalog_.NameOf(request), *rows->snapshot(), session_->settings.time_zone);
  }
  return resolved;
}

void Context::RequireAccessTo(const ast::FileRead& files) const {
  RequireWholeLake("files");
  RequireAccessToLocation(lake::NormalizeLocation(lake(), files.path));
}

void Context::RequireAccessToLocation(const std::string& location) const {
  if (lake::IsOutsideLake(location))
    RequireAccessOutsideLake(session_->access, location.starts_with('/') ? "an absolute path" : "a URL");
}

plan::PlanPtr Context::ResolveFiles(const plan::FileRequest& request) {
  RequireAccessTo(request.files);
  return catalog_.ResolveFiles(request);
}

plan::PlanPtr Context::ResolveRejectedRows(const plan::TableRequest& view) {
  RequireWholeLake("rejected rows");
  return view::PlanRejectedRows(catalog_, Admit(catalog_.NameOf(view)));
}

plan::PlanPtr Context::ResolveChanges(const plan::TableRequest& table, const plan::Expressions& bounds) {
  return PlanTableChanges(*catalog_.GetReadable(Admit(catalog_.NameOf(table))), bounds, lake().database());
}

plan::PlanPtr Context::FindInformation(const plan::TableRequest& request) {
  const std::vector<std::string>& parts = request.name.parts;
  if (parts.size() < 2 || !EqualsIgnoreCase(parts[parts.size() - 2], kInformationSchema)) return nullptr;
  const lake::ObjectName name = catalog_.NameOf(request);
  if (name.is_attached()) RequireWholeLake("other lakes");
  return catalog_.FindReadable(name) ? nullptr : PlanInformation(catalog_.Of(name.lake), *session_, name.name);
}

plan::ExpressionPtr Context::FindVariable(const std::string& name) {
  if (name == "current_catalog()") return plan::MakeString(lake().name());
  if (const auto& parameters = session_->parameters; parameters && parameters->contains(name))
    return plan::MakeLiteral(parameters->at(name).value, parameters->at(name).type);
  const auto found = session_->variables.find(name);
  if (found == session_->variables.end()) return nullptr;
  const auto& [type, value] = found->second;
  // The cast keeps the declared type: beside a decimal, a bare literal would have only the precision of its digits.
  return type.IsIntegral()
             ? plan::MakeExpression(plan::Cast{.time_zone = "UTC"}, type, {plan::MakeLiteral(value, type)})
             : plan::MakeLiteral(value, type);
}

std::optional<Value> Context::Evaluate(const plan::ExpressionPtr& constant) {
  const plan::PlanPtr one_row = plan::MakeValues({}, {Row()});
  return lake().engine().Collect(QueryOf(plan::MakeProject(one_row, {constant}, {"value"}))).at(0).at(0);
}

engine::Engine& Context::engine() const { return lake().engine(lake::DefaultEngine(), session_->settings); }

plan::BindContext Context::Binding() {
  return {.catalog = this,
          .settings = session_->settings,
          .default_schema = session_->schema,
          .refuses_other_settings = lake::DefaultEngine() == lake::EngineKind::kSpark};
}

const TemporaryView* Context::FindTemporaryView(const ast::QualifiedName& name) const {
  const auto found = session_->temporary_views.find(ToLower(name.parts.back()));
  return found == session_->temporary_views.end() || !MayBeTemporary(lake(), name) ? nullptr : &found->second;
}

lake::ObjectName Context::NameOf(const ast::QualifiedName& name) const {
  lake::ObjectName resolved = At(name.position, [&] { return lake().ResolveName(name.parts, session_->schema); });
  if (name.parts.size() == 2 && lake().IsCalled(resolved.schema) && !lake::SchemaExists(lake().root(), resolved.schema))
    resolved.schema = lake::kDefaultSchema;
  return Admit(std::move(resolved));
}

lake::ObjectName Context::NameInAnyLake(const ast::QualifiedName& name) {
  return At(name.position, [&] { return Admit(catalog_.NameOf({.name = name, .default_schema = session_->schema})); });
}

std::string Context::SchemaOf(const ast::QualifiedName& name) const {
  return At(name.position, [&] { return lake().ResolveSchema(name.parts); });
}

std::string Context::GetSchema(const ast::QualifiedName& name) const {
  std::string schema = SchemaOf(name);
  // Spark's clients start with `USE default`.
  const bool is_alias = schema == "default" || (name.parts.size() == 1 && lake().IsCalled(schema));
  if (schema == lake::kDefaultSchema || (is_alias && !lake::SchemaExists(lake().root(), schema)))
    return std::string(lake::kDefaultSchema);
  if (!session_->MaySee(schema)) RequireWholeLake("the schema " + Quote(schema));
  At(name.position, [&] { lake::RequireSchema(lake().root(), schema); });
  return schema;
}

lake::ObjectPtr Context::GetObject(const ast::QualifiedName& name) {
  RefuseTemporaryView(name);
  return At(name.position, [&] { return catalog_.Get(NameOf(name)); });
}

lake::ObjectPtr Context::GetReadable(const ast::QualifiedName& name) {
  RefuseTemporaryView(name);
  return At(name.position, [&] { return catalog_.GetReadable(NameInAnyLake(name)); });
}

lake::ObjectPtr Context::GetWritableTable(const ast::QualifiedName& name) {
  RefuseTemporaryView(name);
  return At(name.position, [&] {
    lake::ObjectPtr table = write::GetWritableTable(catalog_, NameInAnyLake(name));
    view::RefuseAmbiguousPartitionTimes(table->name, *table->snapshot, session_->settings.time_zone);
    return table;
  });
}

delta::SnapshotPtr Context::Commit(write::StagedCommit& commit) const {
  delta::SnapshotPtr committed = commit.Commit();
  WarnOfAll(commit.warnings());
  return committed;
}

void Context::Show(const Schema& schema, const std::vector<Row>& rows) const {
  output_->BeginResult(schema, TimeZone::Get(session_->settings.time_zone));
  for (const Row& row : rows) output_->AddRow(row);
  output_->EndResult();
}

void Context::RefuseTemporaryView(const ast::QualifiedName& name) const {
  if (FindTemporaryView(name) == nullptr) return;
  throw Error({.code = ErrorCode::kWrongObjectType,
               .message = Quote(name.parts.front()) + " is a temporary view, which stores nothing",
               .position = name.position,
               .hint = "For a table of the same name, write its schema too."});
}

Schema TextColumns(const std::vector<std::string>& names) {
  Schema schema;
  for (const std::string& name : names) schema.push_back({.name = name, .type = TypeId::kString});
  return schema;
}

std::vector<std::string> NamesOf(const std::vector<ast::Identifier>& identifiers) {
  std::vector<std::string> names;
  names.reserve(identifiers.size());
  for (const ast::Identifier& identifier : identifiers) names.push_back(identifier.name);
  return names;
}

lake::ObjectKind KindOf(ast::ObjectKind kind) {
  if (kind == ast::ObjectKind::kLakeView) return lake::ObjectKind::kMaterializedView;
  return kind == ast::ObjectKind::kView ? lake::ObjectKind::kPlainView : lake::ObjectKind::kTable;
}

delta::Properties PropertiesOf(const std::vector<ast::Property>& properties, lake::ObjectKind kind) {
  delta::Properties result;
  for (const ast::Property& property : properties) {
    At(property.position, [&] {
      lake::RefuseReservedProperty(property.key);
      RefuseUnknownValue({{property.key, property.value}}, kind);
      if (kind == lake::ObjectKind::kMaterializedView) RefuseAppendOnly(property);
      result.merge(delta::NormalizeProperties({{property.key, property.value}}));
    });
  }
  return result;
}

delta::Properties PropertiesOfNew(const std::vector<ast::Property>& properties, lake::ObjectKind kind,
                                  const SessionState& session) {
  std::vector<ast::Property> all = properties;
  for (const auto& [key, value] : session.other_settings) {
    if (key.starts_with(kDefaultPropertyPrefix))
      all.push_back({.key = "delta." + key.substr(kDefaultPropertyPrefix.size()), .value = value});
  }
  if (kind == lake::ObjectKind::kMaterializedView && EqualsIgnoreCase(session.Setting(kViewVectorsKey), "true")) {
    all.push_back({.key = "delta.enableDeletionVectors", .value = "true"});
  }
  return PropertiesOf(all, kind);
}

}  // namespace mlv::statements
