#include "plan/binder/relation_binder.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "base/append.h"
#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "plan/binder/generator.h"
#include "plan/binder/join_binder.h"
#include "plan/binder/pivot_binder.h"
#include "plan/binder/query_binder.h"
#include "plan/binder/user_functions.h"
#include "plan/coercion.h"
#include "plan/constant.h"
#include "plan/declared_text.h"
#include "plan/functions/registry.h"
#include "sql/parser.h"

namespace mlv::plan {
namespace {

BoundRelation AsRelation(PlanPtr plan, const std::vector<std::string>& qualifier = {}) {
  Names names = NamesOfColumns(plan->columns, qualifier);
  return {.plan = std::move(plan), .names = std::move(names)};
}

/// Names the columns of a subquery in FROM. Repeats of a column share one value, so that after `SELECT a, a` the name
/// `a` is not ambiguous.
BoundRelation AsDerivedTable(PlanPtr plan) {
  BoundRelation relation = AsRelation(std::move(plan));
  const auto* project = relation.plan->As<Project>();
  if (project == nullptr) return relation;
  std::map<std::pair<ColumnId, std::string>, ExpressionPtr> first_outputs;
  for (size_t index = 0; index < project->expressions.size(); ++index) {
    const auto* column = project->expressions[index]->As<ColumnReference>();
    ExpressionPtr& value = relation.names[index].value;
    if (column == nullptr) continue;
    value = first_outputs.emplace(std::pair(column->id, ToLower(relation.names[index].name)), value).first->second;
  }
  return relation;
}

std::optional<int64_t> BindTimeTravel(const ast::ExpressionPtr& point, TypeId type, const Environment& environment) {
  if (!point) return std::nullopt;
  return BindAt(point->position, [&] {
    const ExpressionPtr bound = ExpressionBinder(environment, {.name = "AS OF"}).Bind(*point);
    std::optional<Value> value;
    if (CanCastImplicitly(bound->type, type) && IsConstant(bound)) {
      const ExpressionPtr cast = MakeCast(bound, type, CastMode::kTry, environment.settings().time_zone);
      value = EvaluateConstant(cast);
      if (!value) value = environment.context->catalog->Evaluate(cast);
    }
    if (!value || value->is_null()) {
      throw Error(ErrorCode::kTypeMismatch, "AS OF needs a valid constant " + DataType(type).ToSql());
    }
    return value->integer();
  });
}

BoundRelation InlineViewQuery(const InlineView& view, const Environment& environment) {
  const std::string name = fmt::format("{}", fmt::join(view.name, "."));
  const BindContext context = ContextWithin(view, environment);
  try {
    const Environment inner = environment.WithinView(context);
    const auto bind = [&] { return BindQueryIn(*sql::ParseQuery(view.query), inner); };
    const PlanPtr query = environment.views->PlanOf(view, bind);
    BoundRelation relation = AsRelation(KeepQueryColumns(query, view.query_columns), view.name);
    std::vector<ast::Identifier> names;
    names.reserve(view.columns.size());
    for (const std::string& column : view.columns) names.push_back({.name = column});
    RenameColumns(relation.names, names);
    return relation;
  } catch (Error& error) {
    error.Locate(view.query, "view " + name);
    throw;
  }
}

BoundRelation BindTable(const ast::TableReference& table, const Environment& environment) {
  const std::vector<std::string>& parts = table.name.parts;
  for (const CommonTable* common = environment.common_tables.get(); common != nullptr; common = common->earlier.get()) {
    if (parts.size() != 1 || !EqualsIgnoreCase(common->name, parts[0])) continue;
    if (table.version || table.timestamp) throw Error(ErrorCode::kInvalidQuery, "a table from WITH has no versions");
    if (!common->plan)
      throw Error(ErrorCode::kInvalidQuery, "a recursion can read itself only in the last query of its UNION ALL");
    return AsRelation(MakeCopy(common->plan), parts);
  }
  if (environment.context->catalog == nullptr) ThrowUnsupported("reading a table here");
  const TableRequest request{.name = table.name,
                             .default_schema = environment.context->default_schema,
                             .version = BindTimeTravel(table.version, TypeId::kLong, environment),
                             .timestamp_micros = BindTimeTravel(table.timestamp, TypeId::kTimestamp, environment),
                             .streaming = table.streaming};
  if (PlanPtr rows = environment.context->catalog->FindInformation(request)) return AsRelation(std::move(rows), parts);
  const Overloaded rules{
      [&](const TablePtr& stored) { return AsRelation(WithPaddedChars(MakeScan(stored)), stored->name()); },
      [&](const InlineView& view) { return InlineViewQuery(view, environment); }};
  return std::visit(rules, BindAt(table.name.position, [&] { return environment.context->catalog->Resolve(request); }));
}

BoundRelation BindFiles(const ast::FileRead& files, const Environment& environment) {
  if (environment.context->catalog == nullptr) ThrowUnsupported("reading files here");
  BoundRelation relation =
      AsRelation(environment.context->catalog->ResolveFiles({.files = files,
                                                             .default_schema = environment.context->default_schema,
                                                             .time_zone = environment.settings().time_zone}));
  relation.names.back().is_metadata = true;
  return relation;
}

/// Folds the expression to a literal if the binder or the catalog can compute it, and otherwise returns it unchanged.
ExpressionPtr FoldConstant(const ExpressionPtr& expression, const Environment& environment) {
  Catalog* catalog = environment.context->catalog;
  std::optional<Value> value = EvaluateConstant(expression);
  if (!value && catalog != nullptr && IsConstant(expression)) value = catalog->Evaluate(expression);
  return value ? MakeLiteral(*value, expression->type) : expression;
}

PlanPtr BindRange(const ast::Call& call, const ExpressionBinder& binder) {
  std::vector<int64_t> numbers;
  for (const ExpressionPtr& argument : binder.BindAll(call.arguments)) {
    const bool converts = CanCastImplicitly(argument->type, TypeId::kLong);
    const ExpressionPtr number = converts ? Coerce(argument, TypeId::kLong, binder.settings()) : argument;
    numbers.push_back(RequireConstantInteger(FoldConstant(number, binder.environment()), "each argument of range"));
  }
  // A fourth argument is Spark's number of partitions.
  if (numbers.empty() || numbers.size() > 4) {
    throw Error(ErrorCode::kWrongArgumentCount, "range takes an end, or a start, an end and perhaps a step");
  }
  if (numbers.size() == 1) numbers.insert(numbers.begin(), 0);
  const Range range{.start = numbers[0], .end = numbers[1], .step = numbers.size() > 2 ? numbers[2] : 1};
  if (range.step == 0) throw Error(ErrorCode::kInvalidParameter, "the step of range cannot be 0");
  return MakePlan(range, {NewColumn("id", TypeId::kLong)});
}

/// Binds `rejected_rows(view)`, whose argument is a view's name, either bare or as a string.
PlanPtr BindRejectedRows(const ast::Call& call, const Environment& environment) {
  const ast::Expression* argument = call.arguments.size() == 1 ? call.arguments[0].get() : nullptr;
  const auto* name = argument != nullptr ? std::get_if<ast::ColumnReference>(&argument->node) : nullptr;
  const auto* text = argument != nullptr ? std::get_if<ast::Literal>(&argument->node) : nullptr;
  if (name == nullptr && (text == nullptr || !text->type.Is(TypeId::kString))) {
    throw Error({.code = ErrorCode::kWrongArgumentCount,
                 .message = "rejected_rows takes the name of one materialized view",
                 .hint = "Write rejected_rows(silver.orders)."});
  }
  if (environment.context->catalog == nullptr) ThrowUnsupported("reading a table here");
  const TableRequest request{
      .name = name != nullptr ? ast::QualifiedName{name->parts} : sql::ParseName(text->value.text()),
      .default_schema = environment.context->default_schema};
  return BindAt(argument->position, [&] { return environment.context->catalog->ResolveRejectedRows(request); });
}

PlanPtr BindTableChanges(const ast::Call& call, const ExpressionBinder& binder) {
  const Environment& environment = binder.environment();
  if (call.arguments.size() < 2 || call.arguments.size() > 3) {
    throw Error({.code = ErrorCode::kWrongArgumentCount,
                 .message = "table_changes takes a table's name, the first version or time, and perhaps the last",
                 .hint = "Write table_changes('silver.orders', 2)."});
  }
  if (environment.context->catalog == nullptr) ThrowUnsupported("reading a table here");
  Expressions bounds = binder.BindAll(call.arguments);
  const TableRequest request{.name = sql::ParseName(RequireConstantString(bounds[0], "the table of table_changes")),
                             .default_schema = environment.context->default_schema};
  bounds.erase(bounds.begin());
  for (ExpressionPtr& bound : bounds) {
    const TypeId type = bound->type.IsIntegral() ? TypeId::kLong : TypeId::kTimestamp;
    if (CanCastImplicitly(bound->type, type))
      bound = FoldConstant(MakeCast(bound, type, CastMode::kTry, binder.settings().time_zone), environment);
    if (!bound->type.Is(type) || bound->As<Literal>() == nullptr || bound->As<Literal>()->value.is_null())
      throw Error(ErrorCode::kTypeMismatch, "each bound of table_changes must be a constant version or time");
  }
  return environment.context->catalog->ResolveChanges(request, bounds);
}

BoundRelation BindTableFunction(const ast::Expression& call, const Environment& environment) {
  const ExpressionBinder binder(environment, {.name = "FROM", .scope = environment.outer});
  const auto& written = std::get<ast::Call>(call.node);
  if (PlanPtr rows = TryBindUserTableFunction(written, binder))
    return AsRelation(std::move(rows), {std::string(Split(written.name, '.').back())});
  if (!written.argument_names.empty() && FindFunction(written.name) == nullptr)
    ThrowUnsupported("a named argument of " + Quote(written.name));
  if (written.name == "table_changes") return AsRelation(BindTableChanges(written, binder), {written.name});
  if (written.name == "range") return AsRelation(BindRange(written, binder));
  if (written.name == "rejected_rows") return AsRelation(BindRejectedRows(written, environment), {written.name});
  if (environment.context->catalog != nullptr &&
      (written.name == "last_snapshot_version" || written.name == "current_snapshot_version"))
    return AsRelation(MakeScan(environment.context->catalog->ResolveSnapshotVersion(written.name)));
  const BoundGenerator generator = BindGenerator(call, {}, binder);
  return AsRelation(ProjectNames(generator.Over(MakeOneRow()), generator.outputs));
}

BoundRelation WithAlias(BoundRelation relation, const ast::AliasedRelation& aliased) {
  std::erase_if(relation.names, [](const Name& name) { return name.hidden; });
  if (!aliased.columns.empty()) std::erase_if(relation.names, [](const Name& name) { return name.is_metadata; });
  RenameColumns(relation.names, aliased.columns);
  for (Name& name : relation.names) name.qualifier = {aliased.alias.name};
  return relation;
}

BoundRelation BindLateralView(const ast::LateralView& view, const Environment& environment) {
  BoundRelation relation = BindRelation(*view.input, environment);
  const Scope scope{.names = &relation.names, .next = environment.outer};
  BoundGenerator generator =
      BindGenerator(*view.call, view.columns, ExpressionBinder(environment, {.name = "LATERAL VIEW", .scope = &scope}));
  generator.node.outer = generator.node.outer || view.outer;
  for (Name& name : generator.outputs) {
    if (view.alias) name.qualifier = {view.alias->name};
  }
  return {.plan = generator.Over(relation.plan), .names = Concatenate(relation.names, generator.outputs)};
}

}  // namespace

BoundRelation BindRelation(const ast::Relation& relation, const Environment& environment, const Scope* left) {
  const auto surroundings = [&](bool lateral) {
    return lateral && left != nullptr ? environment.Within(left) : environment;
  };
  const Overloaded rules{
      [&](const ast::TableReference& table) { return BindTable(table, environment); },
      [&](const ast::FileRead& files) { return BindFiles(files, environment); },
      [&](const ast::DerivedTable& table) {
        const Environment inner = surroundings(table.lateral);
        return table.keeps_tables ? BindPipeStep(*table.query, inner)
                                  : AsDerivedTable(BindQueryIn(*table.query, inner));
      },
      [&](const ast::TableFunction& table) { return BindTableFunction(*table.call, surroundings(table.lateral)); },
      [&](const ast::AliasedRelation& aliased) {
        return WithAlias(BindRelation(*aliased.input, environment, left), aliased);
      },
      [&](const ast::Join& join) { return BindJoin(join, environment); },
      [&](const ast::LateralView& view) { return BindLateralView(view, environment); },
      [&](const ast::Pivot& pivot) { return BindPivot(pivot, environment); },
      [&](const ast::Unpivot& unpivot) { return BindUnpivot(unpivot, environment); }};
  return BindAt(relation.position, [&] { return std::visit(rules, relation.node); });
}

PlanPtr MakeOneRow() { return MakeValues({}, {Row()}); }

}  // namespace mlv::plan
