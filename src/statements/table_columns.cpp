// ALTER TABLE for columns and constraints. None of it rewrites a file.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/append.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/widening.h"
#include "delta/column_rule.h"
#include "delta/columns.h"
#include "delta/json_writer.h"
#include "delta/properties.h"
#include "delta/schema_json.h"
#include "delta/schema_rules.h"
#include "delta/text_annotations.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "statements/declarations.h"
#include "statements/dependants.h"
#include "statements/execute.h"
#include "statements/view_comments.h"
#include "write/clustering.h"
#include "write/computed_columns.h"
#include "write/table_rules.h"

namespace mlv::statements {
namespace {

using FieldsEdit = std::function<void(Schema& fields)>;

/// Edits the fields of the struct at the path, in which `element`, `key` and `value` lead through arrays and maps.
void EditFieldsAt(Schema& fields, std::span<const std::string> path, const std::string& owner, const FieldsEdit& edit) {
  if (path.empty()) {
    edit(fields);
    return;
  }
  Field& field = fields[lake::RequireColumn(fields, path[0], owner)];
  if (path.size() == 1 && !field.type.Is(TypeId::kStruct))
    throw Error(ErrorCode::kFieldNotFound,
                fmt::format("{} is {}, which has no fields", Quote(field.name), field.type.ToSql()));
  Schema inner = field.type.fields();
  EditFieldsAt(inner, path.subspan(1), Quote(field.name), edit);
  field.type = field.type.WithFields(std::move(inner));
}

void MoveField(Schema& fields, size_t index, const ast::Placement& placement) {
  Field field = std::move(fields[index]);
  fields.erase(fields.begin() + static_cast<ptrdiff_t>(index));
  const size_t place =
      placement.after ? lake::RequireColumn(fields, placement.after->name, "the rest of the table") + 1 : 0;
  fields.insert(fields.begin() + static_cast<ptrdiff_t>(place), std::move(field));
}

/// Whether Delta's readers can convert from one type to the other as they read older files.
bool IsWidening(const DataType& from, const DataType& to) {
  if (from.Is(TypeId::kDate)) return to.Is(TypeId::kTimestampNtz);
  if (to.Is(TypeId::kDouble)) return from.Is(TypeId::kFloat) || (from.IsIntegral() && !from.Is(TypeId::kLong));
  if (!to.Is(TypeId::kDecimal)) return from.IsIntegral() && to.IsIntegral() && to.id() > from.id();
  if (from.IsIntegral()) return WholeDigitsOf(to) >= (from.Is(TypeId::kLong) ? 20 : 10);
  return from.Is(TypeId::kDecimal) && to.scale() >= from.scale() && WholeDigitsOf(to) >= WholeDigitsOf(from);
}

bool IsLongerText(const DataType& from, const DataType& to) {
  return from.text_kind() == TextKind::kVarchar && to.Is(TypeId::kString) &&
         (to.text_kind() == TextKind::kPlain || (to.text_kind() == TextKind::kVarchar && to.length() >= from.length()));
}

/// Gives the field at `path` its new name, or takes it out, in the list of the columns for which Spark keeps
/// statistics. Spark refuses to alter a table whose list names a missing column.
void UpdateStatisticsColumns(delta::Properties& properties, std::span<const std::string> path,
                             const std::optional<std::string>& new_name) {
  const auto list = properties.find("delta.dataSkippingStatsColumns");
  if (list == properties.end()) return;
  std::vector<std::string> kept;
  for (const std::string_view entry : Split(list->second, ',')) {
    std::vector<std::string> parts = lake::SplitName(Trim(entry));
    if (!std::ranges::equal(parts | std::views::take(path.size()), path, EqualsIgnoreCase)) {
      kept.emplace_back(entry);
    } else if (new_name) {
      parts[path.size() - 1] = *new_name;
      kept.push_back(fmt::to_string(fmt::join(parts | std::views::transform(QuoteIfNeeded), ".")));
    }
  }
  list->second = fmt::to_string(fmt::join(kept, ","));
}

/// One statement's changes to a table's metadata.
class Alteration {
 public:
  Alteration(Context& context, const ast::QualifiedName& name)
      : context_(context), table_(context.GetWritableTable(name)), metadata_(table_->snapshot->metadata()) {}

  void Add(const ast::AddedColumn& column) {
    if (!column.nullable) ThrowUnsupported("adding a NOT NULL column");
    RefuseNestedNotNull(column.type);
    if (!column.default_sql.empty() || !column.generated_sql.empty() || column.identity) {
      throw Error(
          {.code = ErrorCode::kUnsupported,
           .message =
               "adding a column with DEFAULT or GENERATED is not supported, since the table's rows lack its values",
           .hint = "For the rows to come, add the column and then use ALTER COLUMN ... SET DEFAULT."});
    }
    Edit(column.within.parts, [&](Schema& fields) {
      Append(fields, delta::AdoptColumns(FieldsOf({column}), {}));
      lake::RefuseDuplicateColumns(fields);
      if (column.placement) MoveField(fields, fields.size() - 1, *column.placement);
    });
  }

  /// Returns whether the table had the column.
  bool Drop(const ast::QualifiedName& column, bool if_exists) {
    bool is_dropped = false;
    Edit(ParentOf(column), [&](Schema& fields) {
      if (if_exists && !FindField(fields, column.parts.back())) return;
      fields.erase(fields.begin() +
                   static_cast<ptrdiff_t>(lake::RequireColumn(fields, column.parts.back(), table_->name.Quoted())));
      RequireMapping("drop");
      RefuseLayoutColumn(column.parts[0]);
      UpdateStatisticsColumns(metadata_.properties, column.parts, std::nullopt);
      is_dropped = true;
    });
    return is_dropped;
  }

  void Change(const ast::ColumnChange& change) {
    if (change.column.parts.size() > 1 && (change.default_sql || change.nullable == false || change.syncs_identity))
      ThrowUnsupported("this change to a field of a struct");
    Edit(ParentOf(change.column), [&](Schema& fields) {
      const size_t index = lake::RequireColumn(fields, change.column.parts.back(), table_->name.Quoted());
      Field& field = fields[index];
      if (change.new_name) Rename(field, change.new_name->name, change.column.parts);
      if (change.type) Retype(field, *change.type, change.column.parts[0]);
      if (change.nullable) SetNullable(field, *change.nullable);
      if (change.default_sql) SetDefault(field, *change.default_sql);
      if (change.syncs_identity) SyncIdentity(field);
      if (change.comment) delta::SetAnnotation(field, "comment", delta::JsonText(*change.comment));
      if (change.comment == "") delta::RemoveAnnotation(field, "comment");
      if (change.placement) MoveField(fields, index, *change.placement);
      lake::RefuseDuplicateColumns(fields);
    });
  }

  void AddCheck(const ast::TableCheck& check) {
    const std::string key = KeyOfCheck(check.name.name);
    if (!metadata_.properties.try_emplace(key, check.condition).second)
      throw Error(ErrorCode::kInvalidQuery,
                  fmt::format("{} has a constraint {} already", table_->name.Quoted(), Quote(check.name.name)));
    RequireRulesToBind();
    if (const int64_t rows = Measure(fmt::format("count_if(NOT coalesce({}\n, FALSE))", check.condition)).integer();
        rows > 0) {
      throw Error(ErrorCode::kDeltaConstraint,
                  fmt::format("the CHECK constraint {} ({}) is violated by {} of {}", Quote(check.name.name),
                              check.condition, Counted(rows, "row"), table_->name.Quoted()));
    }
  }

  bool DropCheck(const std::string& name) {
    return std::erase_if(metadata_.properties,
                         [&](const auto& property) { return ToLower(property.first) == KeyOfCheck(name); }) > 0;
  }

  /// Commits the changes, and writes a note that consists of `deed` and the table's name.
  void Commit(std::string operation, const std::string& deed) {
    for (Field& column : metadata_.schema) delta::RefreshLengthAnnotation(column);
    RequireRulesToBind();
    write::StagedCommit commit(context_.LakeOf(*table_), table_->place, table_->snapshot);
    commit.transaction().Alter(metadata_);
    commit.transaction().SetOperation(std::move(operation));
    if (has_read_rows_) commit.transaction().MarkTableRead();
    context_.Commit(commit);
    context_.output().Note(deed + " " + table_->name.ToString());
    if (!HaveSameColumns(metadata_.schema, table_->snapshot->schema()) && !table_->name.is_attached())
      ReportBroken(context_, table_->name);
  }

 private:
  static std::string KeyOfCheck(const std::string& name) { return "delta.constraints." + ToLower(name); }
  static std::span<const std::string> ParentOf(const ast::QualifiedName& column) {
    return std::span(column.parts).first(column.parts.size() - 1);
  }

  void Edit(std::span<const std::string> path, const FieldsEdit& edit) {
    EditFieldsAt(metadata_.schema, path, table_->name.Quoted(), edit);
  }

  /// Computes an aggregate, given as SQL, over the table's rows.
  Value Measure(const std::string& aggregate) {
    has_read_rows_ = true;
    const plan::PlanPtr rows =
        plan::BindInternalQuery(fmt::format("SELECT {} FROM altered", aggregate),
                                {{"altered", plan::MakeScan(table_->rows)}}, context_.session().settings);
    return context_.lake().engine().Collect(context_.QueryOf(rows)).at(0).at(0);
  }

  /// Throws if a constraint or a generated column names a column that has gone.
  void RequireRulesToBind() const {
    write::CheckColumnRules(metadata_.schema, context_.session().settings, context_.lake().engine());
    const write::TableRules rules(table_->place, metadata_, plan::MakeValues(metadata_.schema, {})->columns,
                                  context_.session().settings);
  }

  void RequireProperty(bool is_set, const std::string& deed, std::string_view property) const {
    if (is_set) return;
    throw Error(
        {.code = ErrorCode::kDeltaUnsupportedFeature,
         .message = fmt::format("{} lacks the Delta feature that is needed to {}", table_->name.Quoted(), deed),
         .hint = fmt::format("If all its readers have that feature, first run ALTER TABLE {} SET TBLPROPERTIES ({}).",
                             table_->name.ToSql(), property)});
  }

  void RequireMapping(const std::string& verb) const {
    RequireProperty(delta::ColumnMappingOf(metadata_) != delta::ColumnMapping::kNone, verb + " a column",
                    "'delta.columnMapping.mode' = 'name'");
  }

  void RefuseLayoutColumn(const std::string& name) const {
    const delta::Snapshot& table = *table_->snapshot;
    const auto is_meant = [&](const std::string& other) { return EqualsIgnoreCase(other, name); };
    if (std::ranges::any_of(Concatenate(metadata_.partition_columns, write::ClusterColumns(table)), is_meant) ||
        write::IsLiquidClusteredBy(table, FindField(table.schema(), name).value()))
      throw Error(ErrorCode::kInvalidQuery,
                  fmt::format("{} is partitioned or clustered by {}", table_->name.Quoted(), Quote(name)));
  }

  void Rename(Field& field, const std::string& name, std::span<const std::string> path) {
    RequireMapping("rename");
    UpdateStatisticsColumns(metadata_.properties, path, name);
    if (path.size() == 1) {
      std::vector<std::string> clustered = write::ClusterColumns(metadata_);
      const auto is_old = [&](const std::string& other) { return EqualsIgnoreCase(other, field.name); };
      std::ranges::replace_if(clustered, is_old, name);
      std::ranges::replace_if(metadata_.partition_columns, is_old, name);
      write::StoreClusterColumns(clustered, metadata_.properties);
    }
    field.name = name;
  }

  /// A rule may give another result for a wider type, which the stored rows would then break.
  void RefuseWideningUnderRule(const std::string& column) const {
    const delta::Metadata& before = table_->snapshot->metadata();
    const plan::Settings& settings = context_.session().settings;
    const size_t index = lake::RequireColumn(before.schema, column, table_->name.Quoted());
    const write::TableRules rules(table_->place, before, plan::MakeValues(before.schema, {})->columns, settings);
    if (!rules.IsChecked(index) && !write::TakesPartInGeneration(before.schema, index, settings)) return;
    throw Error({.code = ErrorCode::kInvalidQuery,
                 .message = fmt::format(
                     "{} cannot be widened, because it is generated, or a constraint or a generated column uses it",
                     Quote(column)),
                 .hint = "Drop the constraint and add it again afterwards, or write the table anew."});
  }

  /// `field` is the table's `column`, or lies within it.
  void Retype(Field& field, const DataType& type, const std::string& column) const {
    const DataType old = std::exchange(field.type, type);
    if (IsLongerText(old, type)) return;
    if (old.ToDeclaredSql() == type.ToDeclaredSql()) {
      field.type = old;
      return;
    }
    if (!IsWidening(old, type)) {
      throw Error({.code = ErrorCode::kTypeMismatch,
                   .message = fmt::format("{} cannot change from {} to {}, which is no wider type", Quote(field.name),
                                          old.ToDeclaredSql(), type.ToDeclaredSql()),
                   .hint = "Write the table anew, with CREATE OR REPLACE TABLE ... AS SELECT and a CAST."});
    }
    RequireProperty(delta::IsEnabled(metadata_, "delta.enableTypeWidening"), "widen a column",
                    "'delta.enableTypeWidening' = 'true'");
    RefuseWideningUnderRule(column);
    delta::NoteTypeChange(field, old);
  }

  void SetNullable(Field& column, bool nullable) {
    column.nullable = nullable;
    if (const int64_t rows = nullable ? 0 : Measure(fmt::format("count_if({} IS NULL)", Quote(column.name))).integer();
        rows > 0)
      throw Error(ErrorCode::kDeltaNotNull, fmt::format("column {} of {} is NULL in {}", Quote(column.name),
                                                        table_->name.Quoted(), Counted(rows, "row")));
  }

  static void SetDefault(Field& column, const std::string& sql) {
    const delta::ColumnRule rule = delta::RuleOf(column);
    if (!rule.generated_sql.empty() || rule.identity)
      throw Error(ErrorCode::kInvalidQuery,
                  fmt::format("the column {} is generated, so it has no default", Quote(column.name)));
    delta::SetRule(column, {.default_sql = sql});
  }

  /// Moves the high-water mark past the values that statements have supplied, to the next value in the sequence.
  void SyncIdentity(Field& column) {
    std::optional<delta::Identity> identity = delta::RuleOf(column).identity;
    if (!identity) throw Error(ErrorCode::kInvalidQuery, Quote(column.name) + " is not an identity column");
    const Value furthest = Measure(fmt::format("{}({})", identity->step > 0 ? "max" : "min", Quote(column.name)));
    if (furthest.is_null()) return;
    const Int128 from = identity->high_water_mark.value_or(identity->start);
    const Int128 distance = (furthest.integer() - from) * (identity->step > 0 ? 1 : -1);
    if (distance < 0) return;
    const Int128 steps = (distance + Absolute(identity->step) - 1) / Absolute(identity->step);
    identity->high_water_mark =
        static_cast<int64_t>(std::clamp<Int128>(from + (steps * identity->step), INT64_MIN, INT64_MAX));
    delta::SetRule(column, {.identity = identity});
  }

  Context& context_;
  lake::ObjectPtr table_;
  delta::Metadata metadata_;
  bool has_read_rows_ = false;
};

}  // namespace

void Execute(Context& context, const ast::AddColumns& statement) {
  Alteration table(context, statement.name);
  for (const ast::AddedColumn& column : statement.columns) At(column.name.position, [&] { table.Add(column); });
  table.Commit("ADD COLUMNS", fmt::format("added {} to", Counted(std::ssize(statement.columns), "column")));
}

void Execute(Context& context, const ast::DropColumns& statement) {
  Alteration table(context, statement.name);
  int64_t count = 0;
  for (const ast::QualifiedName& column : statement.columns)
    count += At(column.position, [&] { return table.Drop(column, statement.if_exists) ? 1 : 0; });
  if (count == 0) {
    context.output().Note("there was no such column");
  } else {
    table.Commit("DROP COLUMNS", fmt::format("dropped {} from", Counted(count, "column")));
  }
}

void Execute(Context& context, const ast::AlterColumns& statement) {
  if (CommentOnViewColumns(context, statement)) return;
  Alteration table(context, statement.name);
  for (const ast::ColumnChange& change : statement.changes) At(change.column.position, [&] { table.Change(change); });
  const bool renames = statement.changes[0].new_name.has_value();
  table.Commit(
      renames ? "RENAME COLUMN" : "CHANGE COLUMN",
      fmt::format("{} {} of", renames ? "renamed" : "changed", Counted(std::ssize(statement.changes), "column")));
}

void Execute(Context& context, const ast::AddConstraint& statement) {
  Alteration table(context, statement.name);
  At(statement.check.name.position, [&] { table.AddCheck(statement.check); });
  table.Commit("ADD CONSTRAINT", fmt::format("added the constraint {} to", statement.check.name.name));
}

void Execute(Context& context, const ast::DropConstraint& statement) {
  Alteration table(context, statement.name);
  const std::string absence = "the table has no constraint " + Quote(statement.constraint.name);
  if (table.DropCheck(statement.constraint.name)) {
    table.Commit("DROP CONSTRAINT", fmt::format("dropped the constraint {} from", statement.constraint.name));
  } else if (statement.if_exists) {
    context.output().Note(absence);
  } else {
    throw Error({.code = ErrorCode::kInvalidQuery, .message = absence, .position = statement.constraint.position});
  }
}

}  // namespace mlv::statements
