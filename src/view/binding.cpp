#include "view/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/text.h"
#include "lake/columns.h"
#include "lake/documents.h"
#include "lake/hashes.h"
#include "plan/binder.h"
#include "plan/clock_text.h"
#include "plan/functions/resolve.h"
#include "plan/repeatable.h"
#include "plan/used_columns.h"
#include "sql/parser.h"
#include "state/ingested_rows.h"
#include "view/column_changes.h"
#include "view/partition_times.h"
#include "view/rule_binder.h"
#include "view/sensitivity.h"
#include "view/spark_only.h"

namespace mlv::view {
namespace {

// Notes everything that a query reads, at any depth.
class SourceRecorder final : public plan::Catalog {
 public:
  explicit SourceRecorder(lake::Catalog& catalog) : catalog_(&catalog) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override {
    if (request.version || request.timestamp_micros) {
      throw Error({.code = ErrorCode::kUnsupported,
                   .message = "a stored view cannot use VERSION AS OF or TIMESTAMP AS OF",
                   .hint = "Copy that version to a table with CREATE TABLE ... AS SELECT, and read the copy.",
                   .holds_on_spark = true});
    }
    const lake::ObjectName name = catalog_->NameOf(request);
    read_[name] = catalog_->GetReadable(name);
    return catalog_->Resolve(request);
  }

  const std::map<lake::ObjectName, lake::ObjectPtr>& read() const { return read_; }
  lake::Catalog& catalog() const { return *catalog_; }

 private:
  lake::Catalog* catalog_;
  std::map<lake::ObjectName, lake::ObjectPtr> read_;
};

// Notes only what a query itself names, by passing off each plain view as a table.
class NameRecorder final : public plan::Catalog {
 public:
  explicit NameRecorder(lake::Catalog& catalog) : catalog_(&catalog) {}

  std::variant<plan::TablePtr, plan::InlineView> Resolve(const plan::TableRequest& request) override {
    named_.insert(catalog_->NameOf(request));
    auto resolved = catalog_->Resolve(request);
    const auto* view = std::get_if<plan::InlineView>(&resolved);
    if (view == nullptr) return resolved;
    return std::make_shared<plan::ColumnsOnly>(view->name, lake::ColumnsOf(*view, *catalog_));
  }

  std::vector<lake::ObjectName> named() const { return {named_.begin(), named_.end()}; }

 private:
  lake::Catalog* catalog_;
  std::set<lake::ObjectName> named_;
};

plan::BindContext ContextOf(const lake::Definition& definition, plan::Catalog& catalog) {
  return {.catalog = &catalog, .settings = definition.settings, .default_schema = lake::ScopeOf(definition)};
}

/// The positions of the columns that matter, for each table.
void FindColumnsRead(const plan::PlanPtr& plan, std::map<plan::TablePtr, std::set<size_t>>& positions) {
  const std::unordered_set<plan::ColumnId> used = plan::UsedColumns(plan);
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    for (size_t index = 0; scan != nullptr && index < node->columns.size(); ++index) {
      if (used.contains(node->columns[index].id)) positions[scan->table].insert(index);
    }
  });
}

// Delta stores an empty partition value as NULL, so that is what constraints and later refreshes must see.
plan::PlanPtr WithStoredPartitionValues(plan::PlanPtr plan, const Schema& schema,
                                        const std::vector<std::string>& partition_columns) {
  const plan::Expressions columns = plan::MakeReferences(plan->columns);
  plan::Expressions values = columns;
  for (const std::string& name : partition_columns) {
    const auto index = FindField(schema, name);
    if (!index || (!schema[*index].type.Is(TypeId::kString) && !schema[*index].type.Is(TypeId::kBinary))) continue;
    values[*index] = plan::MakeCall("nullif", {columns[*index], plan::MakeLiteral(Value(""), schema[*index].type)});
  }
  return values == columns ? plan : plan::MakeProject(std::move(plan), std::move(values), FieldNames(schema));
}

ast::QueryPtr QueryOrAllFiles(const ast::QueryPtr& query) {
  return query ? query : sql::ParseQuery(fmt::format("SELECT *, {}", lake::kFilePathColumn));
}

// After a copy or a rename, the lake may have the name of one of its attachments, which is what a new query means.
void YieldNameToAttachment(lake::Catalog& catalog, lake::Definition& definition) {
  if (catalog.lakes().HasAttachment(definition.lake_name)) definition.lake_name.clear();
}

/// Takes a view's query, then its constraints one by one.
class ViewBinder {
 public:
  ViewBinder(lake::Catalog& catalog, const lake::ObjectName& name, lake::Definition definition,
             const ViewSyntax& syntax, const plan::TablePtr& ingested, std::optional<Schema> columns_on_spark = {})
      : recorder_(catalog), view_{.definition = std::move(definition)} {
    view_.engine = view_.definition.is_spark_only ? lake::EngineKind::kSpark : syntax.engine;
    // Files are parsed by this program.
    if (view_.definition.files) view_.engine = lake::EngineKind::kEmbedded;
    plan::BindContext context = ContextOf(view_.definition, recorder_);
    context.refuses_other_settings = view_.engine == lake::EngineKind::kSpark;
    plan::ViewQuery query = view_.definition.is_spark_only
                                ? BindSparkOnly(catalog.lake(), view_.definition, context, std::move(columns_on_spark))
                                : plan::BindViewQuery(*QueryOrAllFiles(syntax.query), context, ingested);
    if (view_.definition.is_spark_only) checks_on_spark_ = query.inputs;
    read_by_query_ = recorder_.read();
    view_.schema = lake::StorableColumns(plan::SchemaOf(*query.plan));
    // A limit on the length would only make a refresh fail, whereas CHAR decides how the view's readers compare.
    for (Field& field : view_.schema) field.type = field.type.WithPlainText(TextKind::kVarchar);
    query.plan = lake::ConvertColumns(query.plan, view_.schema);
    for (const auto& [column, comment] : view_.definition.column_comments) {
      if (const auto index = FindField(view_.schema, column))
        view_.schema[*index].metadata = lake::EncodeColumnComment(comment);
    }
    query.plan = WithStoredPartitionValues(query.plan, view_.schema, syntax.partition_columns);
    rules_ = std::make_unique<RuleBinder>(catalog, name, std::move(query), context);
  }

  void Add(size_t constraint, const ast::Rule& rule) {
    const lake::Constraint& declared = view_.definition.constraints[constraint];
    rules_->Add(constraint, declared, RuleOverInputs(declared, rule, checks_on_spark_));
  }

  BoundView Finish() && {
    view_.rules = rules_->Finish();
    view_.plan = plan::MakeRepeatable(rules_->plan());
    view_.volatility = plan::VolatilityOf(view_.plan);
    for (const engine::RowCheck& check : view_.rules.checks) {
      view_.volatility = std::max(view_.volatility, plan::VolatilityOf(check.predicate));
    }
    AddSources();
    view_.reads_sensitive = AnyIsSensitive(recorder_.catalog(), view_.definition.sources);
    view_.plan = plan::WatchBareTimes(view_.plan, view_.definition_hash);
    for (engine::RowCheck& check : view_.rules.checks) {
      check.predicate = plan::WatchBareTimes(check.predicate, view_.definition_hash);
    }
    return std::move(view_);
  }

 private:
  void AddSources() {
    std::map<plan::TablePtr, std::set<size_t>> positions;
    FindColumnsRead(view_.plan, positions);
    for (const plan::TablePtr& table : plan::TablesRead(view_.plan)) {
      const auto* text = engine::TableStorage(*table).In<engine::spark::TextTable>();
      if (text == nullptr) continue;
      view_.volatility = std::max(view_.volatility, text->volatility());
      for (const auto& [name, rows] : text->query().sources) {
        FindColumnsRead(rows, positions);
        view_.volatility = std::max(view_.volatility, plan::VolatilityOf(rows));
      }
    }
    for (const ViewRule& rule : view_.rules.on_view) {
      const auto* key = std::get_if<ForeignKey>(&rule.test);
      if (key != nullptr && key->parent) FindColumnsRead(key->parent, positions);
    }
    view_.time_zones.insert(view_.definition.settings.time_zone);
    std::string definitions = lake::MeaningOf(view_.definition);
    for (const auto& [name, object] : recorder_.read()) {
      if (object->kind == lake::ObjectKind::kPlainView) {
        definitions += lake::MeaningOf(object->RequireDefinition());
        view_.time_zones.insert(object->RequireDefinition().settings.time_zone);
        continue;
      }
      // The rows that a unit test gives have no Delta table.
      if (object->snapshot) RefuseAmbiguousPartitionTimes(name, *object->snapshot, view_.definition.settings.time_zone);
      view_.sources.push_back(object);
      view_.columns_read[name] = positions[object->rows];
      if (!read_by_query_.contains(name)) view_.parents.insert(name);
    }
    view_.definition_hash = lake::HashText(definitions + SpellingOfPlainViews());
  }

  // The meaning of a plain view leaves out the letter case of its columns, which a reader may put in its rows.
  std::string SpellingOfPlainViews() {
    std::vector<lake::ObjectName> views;
    bool matters = lake::TurnsNamesIntoValues(view_.definition);
    for (const auto& [name, object] : recorder_.read()) {
      if (object->kind != lake::ObjectKind::kPlainView) continue;
      views.push_back(name);
      matters = matters || lake::TurnsNamesIntoValues(object->RequireDefinition());
    }
    if (!matters) return {};
    std::string spelling;
    for (const lake::ObjectName& view : views) spelling += lake::HashSchema(ColumnsOfPlainView(recorder_, view));
    return spelling;
  }

  SourceRecorder recorder_;
  BoundView view_;
  std::map<lake::ObjectName, lake::ObjectPtr> read_by_query_;
  std::unique_ptr<RuleBinder> rules_;
  plan::Names checks_on_spark_;
};

BoundView BindNewDefinition(lake::Catalog& catalog, const lake::ObjectName& name, lake::Definition definition,
                            const ViewSyntax& syntax, const plan::TablePtr& ingested) {
  NameRecorder recorder(catalog);
  if (definition.is_spark_only) {
    BindSourcesOfText(definition, ContextOf(definition, recorder));
  } else {
    plan::BindViewQuery(*QueryOrAllFiles(syntax.query), ContextOf(definition, recorder), ingested);
  }
  for (const ast::Rule& rule : syntax.rules) {
    const auto* key = std::get_if<ast::ForeignKeyRule>(&rule.node);
    if (key != nullptr) BindParent(catalog, name, key->parent, ContextOf(definition, recorder));
  }
  definition.sources = recorder.named();
  ViewBinder binder(catalog, name, std::move(definition), syntax, ingested);
  for (size_t index = 0; index < syntax.rules.size(); ++index) binder.Add(index, syntax.rules[index]);
  return std::move(binder).Finish();
}

BoundView BindStoredDefinition(lake::Catalog& catalog, const lake::Object& view, const plan::TablePtr& ingested,
                               std::optional<Schema> columns_on_spark) {
  const lake::Definition& definition = view.RequireDefinition();
  catalog.RequireAttachments(definition);
  std::string_view text = definition.query;
  try {
    const ViewSyntax syntax{.query = text.empty() ? nullptr : sql::ParseViewQuery(text),
                            .partition_columns = view.RequireSnapshot()->metadata().partition_columns,
                            .engine = lake::EngineOf(view.properties)};
    ViewBinder binder(catalog, view.name, definition, syntax, ingested, std::move(columns_on_spark));
    for (size_t index = 0; index < definition.constraints.size(); ++index) {
      text = definition.constraints[index].rule;
      binder.Add(index, sql::ParseRule(text));
    }
    return std::move(binder).Finish();
  } catch (Error& error) {
    error.Locate(text, fmt::format("view {}.{}", catalog.lake().name(), view.name.ToString()));
    throw;
  }
}

Error WithAdviceOfSpark(const Error& refusal) {
  ErrorDetails details = refusal.details();
  details.hint += fmt::format("{}If Spark has this, the view can run there: add TBLPROPERTIES ({} = 'spark').",
                              details.hint.empty() ? "" : " ", QuoteString(lake::kEngineProperty));
  return Error(std::move(details));
}

}  // namespace

BoundView BindNewView(lake::Catalog& catalog, const lake::ObjectName& name, lake::Definition definition,
                      const ViewSyntax& syntax, const plan::TablePtr& ingested) {
  YieldNameToAttachment(catalog, definition);
  try {
    if (definition.python_functions.empty()) return BindNewDefinition(catalog, name, definition, syntax, ingested);
  } catch (const Error& refusal) {
    if (definition.files || !MayRunOnSpark(refusal)) throw;
    if (syntax.engine != lake::EngineKind::kSpark) throw WithAdviceOfSpark(refusal);
  }
  definition.is_spark_only = true;
  return BindNewDefinition(catalog, name, std::move(definition), syntax, ingested);
}

BoundView BindStoredView(lake::Catalog& catalog, const lake::Object& view, plan::TablePtr ingested) {
  const lake::Definition& definition = view.RequireDefinition();
  if (definition.files && !ingested) ingested = state::RequireIngestedRows(catalog.lake(), view);
  return BindStoredDefinition(
      catalog, view, ingested,
      definition.is_spark_only ? std::optional(view.RequireSnapshot()->schema()) : std::nullopt);
}

BoundView BindWithSpark(lake::Catalog& catalog, const lake::Object& view) {
  return BindStoredDefinition(catalog, view, nullptr, {});
}

Schema ColumnsOfPlainView(plan::Catalog& catalog, const lake::ObjectName& view) {
  return lake::ColumnsOf(std::get<plan::InlineView>(catalog.Resolve(lake::RequestFor(view))), catalog);
}

std::optional<Error> FindFault(lake::Catalog& catalog, const lake::Object& view) {
  try {
    if (view.kind == lake::ObjectKind::kPlainView) {
      ColumnsOfPlainView(catalog, view.name);
    } else {
      RefuseLossOfColumns(view, BindStoredView(catalog, view).schema);
    }
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return error;
  }
}

lake::Definition BindNewPlainView(lake::Catalog& catalog, lake::Definition definition, const ast::Query& query) {
  YieldNameToAttachment(catalog, definition);
  SourceRecorder recorder(catalog);
  const Schema columns = plan::SchemaOf(*plan::BindQuery(query, ContextOf(definition, recorder)));
  lake::NameColumns(columns, definition.columns);
  if (definition.query.find('*') != std::string::npos) definition.query_columns = FieldNames(columns);
  NameRecorder names(catalog);
  plan::BindQuery(query, ContextOf(definition, names));
  definition.sources = names.named();
  return definition;
}

}  // namespace mlv::view
