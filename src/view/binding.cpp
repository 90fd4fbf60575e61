#include "view/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/catalog.h"
#include "lake/columns.h"
#include "lake/documents.h"
#include "lake/files/queried_rows.h"
#include "lake/hashes.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/clock_text.h"
#include "plan/functions/resolve.h"
#include "plan/repeatable.h"
#include "plan/used_columns.h"
#include "sql/parser.h"
#include "view/column_changes.h"
#include "view/contract.h"
#include "view/history/flow_binder.h"
#include "view/history/frozen_rows.h"
#include "view/partition_times.h"
#include "view/recorders.h"
#include "view/rule_binder.h"
#include "view/sensitivity.h"
#include "view/spark_only.h"

namespace mlv::view {
namespace {

plan::BindContext ContextOf(const lake::Definition& definition, plan::Catalog& catalog) {
  return {.catalog = &catalog, .settings = definition.settings, .default_schema = lake::ScopeOf(definition)};
}

/// Adds the positions of the columns that the plan uses to `positions`, for each table that it scans.
void FindColumnsRead(const plan::PlanPtr& plan, std::map<plan::TablePtr, std::set<size_t>>& positions) {
  const std::unordered_set<plan::ColumnId> used = plan::UsedColumns(plan);
  plan::VisitPlans(plan, [&](const plan::PlanPtr& node) {
    const auto* scan = node->As<plan::Scan>();
    if (scan != nullptr) positions.try_emplace(scan->table);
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

plan::ViewQuery BindInternalQuery(const lake::Definition& definition, const ViewSyntax& syntax,
                                  const plan::BindContext& context, const StoredInputs& stored_inputs) {
  const plan::TablePtr files = definition.files ? stored_inputs.RequireIngested("") : nullptr;
  if (syntax.query) return plan::BindViewQuery(*syntax.query, context, files);
  const std::string text =
      definition.query.empty() ? fmt::format("SELECT *, {}", lake::kFilePathColumn) : definition.query;
  try {
    return plan::BindViewQuery(*sql::ParseQuery(text), context, files);
  } catch (Error& error) {
    error.Locate(text, "its query");
    throw;
  }
}

// After a copy or a rename, the lake may have the same name as one of its attachments. In a new query, that name means
// the attachment.
void PreferAttachmentToOwnName(lake::Catalog& catalog, lake::Definition& definition) {
  if (catalog.lakes().HasAttachment(definition.lake_name)) definition.lake_name.clear();
}

/// Binds a view's query on construction, and then its constraints one by one.
class ViewBinder {
 public:
  ViewBinder(lake::Catalog& catalog, const lake::ObjectName& name, lake::Definition definition,
             const ViewSyntax& syntax, const StoredInputs& stored_inputs, std::optional<Schema> columns_on_spark = {})
      : recorder_(catalog, &stored_inputs), stored_inputs_(stored_inputs), view_{.definition = std::move(definition)} {
    view_.engine = view_.definition.is_spark_only ? lake::EngineKind::kSpark : syntax.engine;
    // Files are parsed by this program, and it alone keeps track of streams.
    if (!stored_inputs.folders.empty() || view_.definition.takes_flows()) view_.engine = lake::EngineKind::kEmbedded;
    plan::BindContext context = ContextOf(view_.definition, recorder_);
    context.refuses_other_settings = view_.engine == lake::EngineKind::kSpark;
    plan::ViewQuery query = view_.definition.takes_flows() ? BindFlowsOf(name, syntax)
                                                           : BindQueryOf(syntax, context, std::move(columns_on_spark));
    read_by_query_ = recorder_.read();
    view_.schema = lake::StorableColumns(plan::SchemaOf(*query.plan));
    MarkRequiredColumns(view_.definition, view_.schema);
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
    if (view_.awaits_flow()) return;
    const lake::Constraint& declared = view_.definition.constraints[constraint];
    rules_->Add(constraint, declared, RuleOverInputs(declared, rule, checks_on_spark_));
  }

  BoundView Finish() && {
    view_.rules = rules_->Finish();
    view_.plan = rules_->plan();
    if (view_.definition.freeze)
      view_.plan = WithFrozenRows(view_.plan, view_.schema, view_.definition, stored_inputs_, view_.rules);
    view_.plan = plan::MakeRepeatable(view_.plan);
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
  plan::ViewQuery BindQueryOf(const ViewSyntax& syntax, const plan::BindContext& context,
                              std::optional<Schema> columns_on_spark) {
    const lake::Definition& definition = view_.definition;
    plan::ViewQuery query = definition.is_spark_only ? BindSparkOnly(recorder_.catalog().lake(), definition, context,
                                                                     std::move(columns_on_spark))
                                                     : BindInternalQuery(definition, syntax, context, stored_inputs_);
    if (definition.is_spark_only) checks_on_spark_ = query.inputs;
    query.plan = EnforceContract(query.plan, definition, context);
    return query;
  }

  plan::ViewQuery BindFlowsOf(const lake::ObjectName& name, const ViewSyntax& syntax) {
    FlowsQuery query =
        BindFlows(recorder_.catalog(), recorder_, {name, view_.definition, stored_inputs_, syntax.flow_offsets});
    if (!stored_inputs_.ignores_history) view_.flows = std::move(query.flows);
    return {.plan = query.plan};
  }

  void AddSources() {
    std::map<plan::TablePtr, std::set<size_t>> positions;
    if (!view_.appends()) FindColumnsRead(view_.plan, positions);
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
      if (view_.flows && !positions.contains(object->rows)) continue;
      view_.columns_read[name] = positions[object->rows];
      if (view_.appends() || !read_by_query_.contains(name)) view_.parents.insert(name);
    }
    view_.definition_hash = lake::HashText(definitions + SpellingOfPlainViews());
  }

  // The hashed meaning of a plain view ignores the letter case of its columns. But a query can turn column names into
  // values, and then their spelling must be hashed too.
  std::string SpellingOfPlainViews() {
    std::vector<lake::ObjectName> views;
    bool matters = lake::TurnsNamesIntoValues(view_.definition);
    for (const auto& [name, object] : recorder_.read()) {
      if (object->kind != lake::ObjectKind::kPlainView) continue;
      views.push_back(name);
      matters = matters || lake::TurnsNamesIntoValues(object->RequireDefinition());
    }
    if (!matters || view_.definition.takes_flows()) return {};
    std::string spelling;
    for (const lake::ObjectName& view : views) spelling += lake::HashSchema(ColumnsOfPlainView(recorder_, view));
    return spelling;
  }

  SourceRecorder recorder_;
  const StoredInputs& stored_inputs_;
  BoundView view_;
  std::map<lake::ObjectName, lake::ObjectPtr> read_by_query_;
  std::unique_ptr<RuleBinder> rules_;
  plan::Names checks_on_spark_;
};

std::vector<ast::Rule> RulesOf(const lake::Definition& definition, const ViewSyntax& syntax) {
  std::vector<ast::Rule> rules = syntax.rules;
  for (size_t index = rules.size(); index < definition.constraints.size(); ++index)
    rules.push_back(sql::ParseRule(definition.constraints[index].rule));
  return rules;
}

BoundView BindNewDefinition(lake::Catalog& catalog, const lake::ObjectName& name, lake::Definition definition,
                            const ViewSyntax& syntax, const StoredInputs& stored_inputs) {
  NameRecorder recorder(catalog, &stored_inputs);
  if (definition.is_spark_only) {
    BindSourcesOfText(definition, ContextOf(definition, recorder));
  } else if (!definition.takes_flows()) {
    BindInternalQuery(definition, syntax, ContextOf(definition, recorder), stored_inputs);
  }
  const std::vector<ast::Rule> rules = RulesOf(definition, syntax);
  for (const ast::Rule& rule : rules) {
    const auto* key = std::get_if<ast::ForeignKeyRule>(&rule.node);
    if (key != nullptr) BindParent(catalog, name, key->parent, ContextOf(definition, recorder));
  }
  std::set<lake::ObjectName> named = recorder.named();
  // The sources of flows were found in their text, which also covers a ONCE flow that is done and no longer bound.
  if (definition.takes_flows()) named.insert(definition.sources.begin(), definition.sources.end());
  definition.sources.assign(named.begin(), named.end());
  const std::vector<lake::Constraint> constraints = definition.constraints;
  ViewBinder binder(catalog, name, std::move(definition), syntax, stored_inputs);
  for (size_t index = 0; index < rules.size(); ++index) {
    try {
      binder.Add(index, rules[index]);
    } catch (Error& error) {
      if (syntax.rules.empty()) error.Locate(constraints[index].rule, "a constraint of " + name.ToString());
      throw;
    }
  }
  return std::move(binder).Finish();
}

BoundView BindStoredDefinition(lake::Catalog& catalog, const lake::Object& view, const StoredInputs& stored_inputs,
                               std::optional<Schema> columns_on_spark) {
  const lake::Definition& definition = view.RequireDefinition();
  catalog.RequireAttachments(definition);
  std::string_view text = definition.query;
  try {
    const ViewSyntax syntax{.query = text.empty() ? nullptr : sql::ParseViewQuery(text),
                            .partition_columns = view.RequireSnapshot()->metadata().partition_columns,
                            .engine = lake::EngineOf(view.properties)};
    ViewBinder binder(catalog, view.name, definition, syntax, stored_inputs, std::move(columns_on_spark));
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
                      const ViewSyntax& syntax, const StoredInputs& stored_inputs) {
  PreferAttachmentToOwnName(catalog, definition);
  try {
    if (definition.python_functions.empty()) return BindNewDefinition(catalog, name, definition, syntax, stored_inputs);
  } catch (const Error& refusal) {
    if (!stored_inputs.folders.empty() || definition.takes_flows() || !MayRunOnSpark(refusal)) throw;
    if (syntax.engine != lake::EngineKind::kSpark) throw WithAdviceOfSpark(refusal);
  }
  definition.is_spark_only = true;
  return BindNewDefinition(catalog, name, std::move(definition), syntax, stored_inputs);
}

BoundView BindStoredView(lake::Catalog& catalog, const lake::Object& view) {
  return BindStoredView(catalog, view, StoredInputsOf(catalog, view));
}

BoundView BindStoredView(lake::Catalog& catalog, const lake::Object& view, const StoredInputs& stored_inputs) {
  const lake::Definition& definition = view.RequireDefinition();
  return BindStoredDefinition(
      catalog, view, stored_inputs,
      definition.is_spark_only ? std::optional(view.RequireSnapshot()->schema()) : std::nullopt);
}

BoundView BindWithSpark(lake::Catalog& catalog, const lake::Object& view) {
  return BindStoredDefinition(catalog, view, StoredInputsOf(catalog, view), {});
}

Schema ColumnsOfPlainView(plan::Catalog& catalog, const lake::ObjectName& view) {
  return lake::ColumnsOf(std::get<plan::InlineView>(catalog.Resolve(lake::RequestFor(view))), catalog);
}

std::optional<Error> FindFault(lake::Catalog& catalog, const lake::Object& view) {
  try {
    if (view.kind == lake::ObjectKind::kPlainView) {
      // Binding a plain view of folders reads their files, which costs too much for this check.
      if (view.RequireDefinition().folders.empty()) ColumnsOfPlainView(catalog, view.name);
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
  PreferAttachmentToOwnName(catalog, definition);
  SourceRecorder recorder(catalog);
  const Schema columns = plan::SchemaOf(*plan::BindQuery(query, ContextOf(definition, recorder)));
  lake::NameColumns(columns, definition.columns);
  if (definition.query.find('*') != std::string::npos) definition.query_columns = FieldNames(columns);
  NameRecorder names(catalog);
  plan::BindQuery(query, ContextOf(definition, names));
  definition.sources.assign(names.named().begin(), names.named().end());
  definition.folders = lake::FoldersNamedIn(catalog.lake(), definition);
  return definition;
}

engine::Engine& BoundView::EngineIn(lake::Lake& lake) const { return lake.engine(engine, definition.settings); }

}  // namespace mlv::view
