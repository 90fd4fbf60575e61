#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "delta/column_rule.h"
#include "engine/engine.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "plan/fields_by_name.h"
#include "plan/functions/resolve.h"
#include "statements/execute.h"
#include "statements/rewrite.h"
#include "write/scratch_rows.h"

// A MERGE is an outer join of the table with the source, in which each row takes the first clause that applies to it.
// The join runs once, and what it decides is kept in scratch files, so the source need not give the same rows twice.
namespace mlv::statements {
namespace {

constexpr int kNoClause = -1;

struct MergeRemovals {
  write::RowAddresses updated;
  write::RowAddresses deleted;
};

struct BoundClause {
  const ast::MergeClause* syntax = nullptr;
  plan::ExpressionPtr applies;
  plan::Expressions row;  // The row that the clause writes; empty for DELETE.
};

plan::ExpressionPtr ClauseNumber(int64_t number) { return plan::MakeLiteral(Value(number), TypeId::kInt); }

plan::ExpressionPtr IsClause(const plan::ExpressionPtr& number, size_t index) {
  return plan::MakeCall("=", {number, ClauseNumber(static_cast<int64_t>(index))});
}

plan::ExpressionPtr IsPresent(const plan::Column& marker) {
  return plan::MakeCall("isnotnull", {plan::MakeReference(marker)});
}

plan::PlanPtr BindMergeSource(Context& context, const ast::RelationPtr& source) {
  const auto star = std::make_shared<const ast::Expression>(ast::Expression{ast::Star{}, source->position});
  return plan::BindQuery({.body = ast::Select{.items = {star}, .from = source}, .position = source->position},
                         context.Binding());
}

std::vector<std::string> SourceQualifier(const ast::Relation& source) {
  if (const auto* aliased = std::get_if<ast::AliasedRelation>(&source.node)) return {aliased->alias.name};
  if (const auto* table = std::get_if<ast::TableReference>(&source.node)) return table->name.parts;
  return {};
}

/// Keeps the fields that a path names, and the structs that lead to them.
Schema FieldsOnPaths(const Schema& fields, const std::vector<std::vector<std::string>>& paths) {
  Schema kept;
  for (const Field& field : fields) {
    std::vector<std::vector<std::string>> rests;
    for (const std::vector<std::string>& path : paths) {
      if (EqualsIgnoreCase(path.front(), field.name)) rests.emplace_back(path.begin() + 1, path.end());
    }
    if (std::ranges::any_of(rests, [](const auto& rest) { return rest.empty(); })) {
      kept.push_back(field);
    } else if (field.type.Is(TypeId::kStruct)) {
      Schema inner = FieldsOnPaths(field.type.fields(), rests);
      if (!inner.empty()) kept.push_back({.name = field.name, .type = DataType::Struct(std::move(inner))});
    }
  }
  return kept;
}

/// Returns the source's columns and fields that some clause writes. Schema evolution adds those that the table lacks.
Schema WrittenColumns(const ast::Merge& statement, const plan::Plan& source, const lake::Object& table) {
  Schema columns = plan::SchemaOf(source);
  columns.pop_back();
  if (std::ranges::any_of(statement.clauses, &ast::MergeClause::star)) return columns;
  const std::vector<std::string> qualifier = statement.alias ? std::vector{statement.alias->name} : table.rows->name();
  std::vector<std::vector<std::string>> paths;
  for (const ast::MergeClause& clause : statement.clauses) {
    for (const ast::Assignment& assignment : clause.assignments)
      paths.push_back(AssignedPath(assignment.column, qualifier, table.snapshot->schema()));
  }
  return FieldsOnPaths(columns, paths);
}

class MergePlanner {
 public:
  MergePlanner(Context& context, const ast::Merge& statement)
      : context_(&context),
        evolves_schema_(statement.evolves_schema || context.session().MergesSchemas()),
        source_(AddColumn(BindMergeSource(context, statement.source), plan::MakeBoolean(true))),
        table_(context, statement.table, statement.alias,
               evolves_schema_ ? WrittenColumns(statement, *source_, *context.GetWritableTable(statement.table))
                               : Schema()),
        source_columns_{.qualifier = SourceQualifier(*statement.source),
                        .columns = {source_->columns.begin(), source_->columns.end() - 1}},
        old_columns_(
            WithoutNewColumns(table_.visible(), context.GetWritableTable(statement.table)->snapshot->schema())),
        condition_(plan::BindPredicate(*statement.on, {old_columns_, source_columns_}, context.Binding())) {
    for (const ast::MergeClause& clause : statement.clauses) clauses_.push_back(BindClause(clause));
  }

  void Run() {
    const write::ScratchRows decisions(context_->lake(), table_.place(), context_->QueryOf(Decide()));
    const MergeRemovals removals = FindRemovals(decisions.plan());
    table_.edit().Remove(removals.updated, write::EditKind::kUpdate);
    table_.edit().Remove(removals.deleted);
    const int64_t updated = AddRows(decisions.plan(), ast::MergeAction::kUpdate);
    const int64_t inserted = AddRows(decisions.plan(), ast::MergeAction::kInsert);
    const int64_t deleted = write::CountAddresses(removals.deleted);
    if (updated + deleted + inserted > 0) {
      table_.Commit("MERGE", {{"numTargetRowsUpdated", std::to_string(updated)},
                              {"numTargetRowsDeleted", std::to_string(deleted)},
                              {"numTargetRowsInserted", std::to_string(inserted)}});
    }
    context_->output().Note(fmt::format("merged into {}: {} updated, {} deleted, {} inserted", table_.name().ToString(),
                                        Counted(updated, "row"), WithThousands(deleted), WithThousands(inserted)));
  }

 private:
  /// Hides the columns that schema evolution has added, which would make the source's columns of those names ambiguous.
  static plan::NamedColumns WithoutNewColumns(plan::NamedColumns table, const Schema& before) {
    table.columns.resize(before.size());
    return table;
  }

  static write::EditKind KindOf(ast::MergeAction action) {
    return action == ast::MergeAction::kUpdate ? write::EditKind::kUpdate : write::EditKind::kDeleteOrInsert;
  }

  BoundClause BindClause(const ast::MergeClause& clause) const {
    std::vector<plan::NamedColumns> scope;
    if (clause.match != ast::MergeMatch::kNotMatched) scope.push_back(old_columns_);
    if (clause.match != ast::MergeMatch::kNotMatchedBySource) scope.push_back(source_columns_);
    BoundClause bound{.syntax = &clause,
                      .applies = clause.condition ? plan::BindPredicate(*clause.condition, scope, context_->Binding())
                                                  : plan::MakeBoolean(true)};
    if (clause.action == ast::MergeAction::kDelete) return bound;
    bound.row = clause.star ? At(clause.position, [&] { return SourceRowByName(KindOf(clause.action)); })
                            : table_.Assign(KindOf(clause.action), clause.assignments, scope);
    return bound;
  }

  plan::Expressions SourceRowByName(write::EditKind kind) const {
    Schema given = plan::SchemaOf(*source_);
    given.pop_back();
    lake::RefuseDuplicateColumns(given);
    plan::Expressions row = table_.UntouchedRow(kind);
    for (size_t index = 0; index < row.size(); ++index) {
      const Field& field = table_.schema()[index];
      const delta::ColumnRule rule = delta::RuleOf(field);
      const bool may_be_absent =
          evolves_schema_ || rule.identity || !rule.generated_sql.empty() || !rule.default_sql.empty();
      if (may_be_absent && !FindField(given, field.name)) continue;
      Rewrite::RequireAssignable(field, kind);
      const plan::Column& column = source_->columns[lake::RequireColumn(given, field.name, "the source")];
      const plan::ExpressionPtr value = plan::OrderFieldsByName(plan::MakeReference(column), field.type);
      row[index] = plan::CastForStore(value, field, context_->session().settings);
    }
    return row;
  }

  bool Has(ast::MergeMatch match) const {
    return std::ranges::any_of(clauses_, [&](const BoundClause& clause) { return clause.syntax->match == match; });
  }

  plan::ExpressionPtr FirstClause(ast::MergeMatch match) const {
    plan::ExpressionPtr number = ClauseNumber(kNoClause);
    for (size_t index = clauses_.size(); index-- > 0;) {
      if (clauses_[index].syntax->match != match) continue;
      number = plan::MakeIf(clauses_[index].applies, ClauseNumber(static_cast<int64_t>(index)), number);
    }
    return number;
  }

  plan::JoinKind KindOfJoin() const {
    const bool inserts = Has(ast::MergeMatch::kNotMatched);
    if (Has(ast::MergeMatch::kNotMatchedBySource)) return inserts ? plan::JoinKind::kFull : plan::JoinKind::kLeft;
    return inserts ? plan::JoinKind::kRight : plan::JoinKind::kInner;
  }

  // Whether it is an error for several source rows to match one row. A row that is deleted twice is simply deleted.
  bool NeedsSingleMatches() const {
    const auto first = std::ranges::find(clauses_, ast::MergeMatch::kMatched,
                                         [](const BoundClause& clause) { return clause.syntax->match; });
    if (first == clauses_.end()) return Has(ast::MergeMatch::kNotMatchedBySource);
    return !first->row.empty() || first->syntax->condition != nullptr;
  }

  // Plans a row for each row of the join that matters. It has the values that its clause writes, the row id, the
  // clause's number and the row's address.
  plan::PlanPtr Decide() const {
    const plan::ExpressionPtr in_table = IsPresent(table_.file_column());
    const plan::ExpressionPtr in_source = IsPresent(source_->columns.back());
    const auto for_table_row = plan::MakeIf(in_source, FirstClause(ast::MergeMatch::kMatched),
                                            FirstClause(ast::MergeMatch::kNotMatchedBySource));
    const plan::PlanPtr rows =
        AddColumn(plan::MakeJoin(KindOfJoin(), table_.ScanAll(), source_, condition_),
                  plan::MakeIf(in_table, for_table_row, FirstClause(ast::MergeMatch::kNotMatched)));
    const plan::ExpressionPtr number = plan::MakeReference(rows->columns.back());
    plan::ExpressionPtr matters = plan::MakeCall(">", {number, ClauseNumber(kNoClause)});
    if (NeedsSingleMatches()) matters = plan::MakeCall("or", {matters, plan::MakeCall("and", {in_table, in_source})});

    plan::Expressions values;
    for (const Field& field : table_.schema()) values.push_back(plan::MakeNull(field.type));
    for (size_t index = 0; index < clauses_.size(); ++index) {
      const plan::Expressions& row = clauses_[index].row;
      for (size_t column = 0; column < row.size(); ++column) {
        values[column] = plan::MakeIf(IsClause(number, index), row[column], values[column]);
      }
    }
    values.insert(values.end(), {table_.RowId(), number, plan::MakeReference(table_.file_column()),
                                 plan::MakeReference(table_.row_column())});
    return plan::MakeProject(plan::MakeFilter(rows, matters), std::move(values),
                             Concatenate(FieldNames(table_.schema()), {"id", "clause", "file", "row"}));
  }

  MergeRemovals FindRemovals(const plan::PlanPtr& decisions) const {
    const plan::Columns columns(decisions->columns.end() - 3, decisions->columns.end());
    const plan::PlanPtr of_table = plan::MakeSelection(plan::MakeFilter(decisions, IsPresent(columns[1])), columns);
    const bool needs_single_matches = NeedsSingleMatches();
    write::RowAddresses seen;
    MergeRemovals removals;
    context_->lake().engine().Stream(context_->QueryOf(of_table), [&](const Row& row) {
      const auto file = static_cast<size_t>(row[1].integer());
      if (needs_single_matches && !seen[file].Add(row[2].integer())) ThrowAmbiguous();
      if (row[0].integer() == kNoClause) return;
      const bool deletes = clauses_.at(row[0].integer()).row.empty();
      (deletes ? removals.deleted : removals.updated)[file].Add(row[2].integer());
    });
    return removals;
  }

  [[noreturn]] void ThrowAmbiguous() const {
    throw Error({.code = ErrorCode::kDeltaAmbiguousMerge,
                 .message = fmt::format("several rows of the source match one row of {}", table_.name().Quoted()),
                 .hint = "Keep one source row for each key, for instance with row_number()."});
  }

  // Adds the rows that the clauses with this action write, and counts them.
  int64_t AddRows(const plan::PlanPtr& decisions, ast::MergeAction action) {
    plan::Expressions values = plan::MakeReferences(decisions->columns);
    const plan::ExpressionPtr number = values[table_.schema().size() + 1];
    values.resize(table_.schema().size() + 1);
    plan::ExpressionPtr is_written;
    for (size_t index = 0; index < clauses_.size(); ++index) {
      if (clauses_[index].syntax->action != action) continue;
      is_written = is_written ? plan::MakeCall("or", {is_written, IsClause(number, index)}) : IsClause(number, index);
    }
    if (!is_written) return 0;
    return table_.Add(plan::MakeFilter(decisions, is_written), std::move(values), KindOf(action));
  }

  Context* context_;
  bool evolves_schema_;
  plan::PlanPtr source_;  // Its last column is TRUE, and so NULL where the join found no source row.
  Rewrite table_;
  plan::NamedColumns source_columns_;
  plan::NamedColumns old_columns_;
  plan::ExpressionPtr condition_;
  std::vector<BoundClause> clauses_;
};

}  // namespace

void Execute(Context& context, const ast::Merge& statement) { MergePlanner(context, statement).Run(); }

}  // namespace mlv::statements
