#include "write/upkeep.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/columns.h"
#include "delta/compaction.h"
#include "delta/properties.h"
#include "engine/engine.h"
#include "lake/columns.h"
#include "lake/lake.h"
#include "lake/links.h"
#include "plan/binder.h"
#include "plan/coercion.h"
#include "sql/parser.h"
#include "statements/execute.h"
#include "statements/partitions.h"
#include "view/partition_times.h"
#include "write/clustering.h"
#include "write/dropped.h"
#include "write/staged_commit.h"

namespace mlv::statements {
namespace {

constexpr double kMillisPerHour = static_cast<double>(kMicrosPerHour) / kMicrosPerMilli;

lake::ObjectPtr GetStored(Context& context, const ast::QualifiedName& name) {
  lake::ObjectPtr object = context.GetObject(name);
  At(name.position, [&] {
    object->RequireChangeable();
    object->RequireSnapshot();
  });
  return object;
}

Schema NumberColumns(const std::vector<std::string>& names) {
  Schema schema = TextColumns(names);
  for (Field& column : schema) column.type = TypeId::kLong;
  return schema;
}

template <typename Files>
int64_t TotalSize(const Files& files) {
  int64_t total = 0;
  for (const auto& file : files) total += std::optional<int64_t>(file.size).value_or(0);
  return total;
}

std::vector<delta::AddFile> FilesInScope(Context& context, const lake::Object& table, const ast::ExpressionPtr& where) {
  if (!where) return table.snapshot->files();
  return FilesOfPartitions(context, *table.snapshot, [&](const plan::Columns& columns) {
    try {
      return plan::BindPredicate(*where, {{.qualifier = table.rows->name(), .columns = columns}}, context.Binding());
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kUnresolvedColumn) throw;
      ErrorDetails details = error.details();
      details.hint = "The WHERE of OPTIMIZE chooses partitions, so it can name only partition columns.";
      throw Error(std::move(details));
    }
  });
}

int64_t RetentionMillis(const Context& context, const lake::Object& table, std::optional<double> hours) {
  const int64_t usual = delta::TombstoneRetention(table.snapshot->metadata());
  if (!hours) return usual;
  const auto wanted = static_cast<int64_t>(std::min(*hours * kMillisPerHour, static_cast<double>(NowMillis())));
  if (wanted >= usual || EqualsIgnoreCase(context.session().Setting(kRetentionCheckKey), "false")) return wanted;
  throw Error({.code = ErrorCode::kDeltaRetention,
               .message = fmt::format("{} keeps its removed files for {:g} hours, so it cannot retain only {:g}",
                                      table.name.Quoted(), static_cast<double>(usual) / kMillisPerHour, *hours),
               .hint = fmt::format("Deleting newer files breaks queries and writes that are under way. If there are "
                                   "none, first run SET {} = false.",
                                   kRetentionCheckKey)});
}

delta::SnapshotPtr FindEarlierVersion(Context& context, const lake::Object& table, const ast::Restore& statement) {
  const ast::Expression& written = statement.version ? *statement.version : *statement.timestamp;
  const plan::ExpressionPtr wanted = plan::MakeCast(plan::BindExpression(written, {}, context.Binding()),
                                                    statement.version ? TypeId::kLong : TypeId::kTimestamp,
                                                    CastMode::kAnsi, context.session().settings.time_zone);
  const plan::PlanPtr one_row = plan::MakeValues(NumberColumns({"one"}), {{Value(1)}});
  return At(written.position, [&] {
    const Value value =
        context.lake().engine().Collect(context.QueryOf(plan::MakeProject(one_row, {wanted}, {"wanted"}))).at(0).at(0);
    if (value.is_null()) throw Error(ErrorCode::kInvalidParameter, "the version or time to restore is NULL");
    const delta::Log log(table.place, context.lake().database());
    return statement.version ? log.AtVersion(value.integer()) : log.AtTimestamp(value.integer());
  });
}

}  // namespace

void Execute(Context& context, const ast::Optimize& statement) {
  const lake::ObjectPtr table = GetStored(context, statement.table);
  view::RefuseAmbiguousPartitionTimes(table->name, *table->snapshot, context.session().settings.time_zone);
  const std::vector<std::string> order =
      lake::RequireColumns(table->snapshot->schema(), NamesOf(statement.zorder_by), table->name.Quoted());
  std::vector<delta::AddFile> files = FilesInScope(context, *table, statement.where);
  const int64_t considered = std::ssize(files);
  files = write::WithoutClusteredFiles(std::move(files));
  if (order.empty()) files = delta::FilesToOptimize(table->snapshot->metadata(), files);
  const std::vector<delta::AddFile> copies = write::Compact(context.lake(), table->snapshot, files, order);

  const Schema columns = sql::ParseSchema(
      "path STRING, metrics STRUCT<numFilesAdded: BIGINT, numFilesRemoved: BIGINT, totalConsideredFiles: BIGINT>");
  const Value metrics(Value::Items{Value(std::ssize(copies)), Value(std::ssize(files)), Value(considered)});
  context.Show(columns, {{Value(table->place.path()), metrics}});
}

void Execute(Context& context, const ast::Vacuum& statement) {
  const lake::ObjectPtr table = GetStored(context, statement.table);
  At(statement.table.position, [&] { lake::RefuseLink(table->place); });
  const int64_t cutoff = NowMillis() - RetentionMillis(context, *table, statement.retain_hours);
  const auto [result, needed_by] =
      write::Vacuum(context.lake(), *table->snapshot, cutoff,
                    statement.dry_run ? delta::VacuumMode::kDryRun : delta::VacuumMode::kDelete);
  if (!statement.dry_run) write::DeleteExpiredDrops(context.lake());
  std::vector<Row> paths;
  for (const storage::Place& place : statement.dry_run ? result.files : std::vector{table->place}) {
    paths.push_back({Value(place.path())});
  }
  context.Show(TextColumns({"path"}), paths);
  context.output().Note(fmt::format("{} {} of {}", statement.dry_run ? "would delete" : "deleted",
                                    Counted(std::ssize(result.files), "file"), table->name.ToString()));
  if (!needed_by) return;
  context.output().Warn(
      fmt::format("kept {} of the versions since {} was last brought up to date; a full refresh of "
                  "that view frees them",
                  Counted(result.still_needed, "expired file"), needed_by->ToString()));
}

void Execute(Context& context, const ast::IgnoredUpkeep& statement) {
  if (context.FindTemporaryView(statement.table) != nullptr) return;
  const bool is_view = context.GetReadable(statement.table)->kind == lake::ObjectKind::kMaterializedView;
  context.output().Note(
      fmt::format("nothing was done, since LakeViews keeps statistics and caches up to date by itself{}",
                  is_view ? "; for a view's rows, use REFRESH MATERIALIZED LAKE VIEW" : ""));
}

void Execute(Context& context, const ast::Restore& statement) {
  const lake::ObjectPtr table = context.GetWritableTable(statement.table);
  const delta::SnapshotPtr earlier = FindEarlierVersion(context, *table, statement);
  write::StagedCommit commit(context.LakeOf(*table), table->place, table->snapshot);
  delta::Transaction& transaction = commit.transaction();
  transaction.Restore(*earlier);
  write::RestoreLiquidClustering(*table->snapshot, *earlier, transaction);
  transaction.SetOperation("RESTORE", {{"version", std::to_string(earlier->version())}});
  const delta::SnapshotPtr restored = context.Commit(commit);

  const delta::Actions& actions = transaction.actions();
  context.Show(
      NumberColumns({"table_size_after_restore", "num_of_files_after_restore", "num_removed_files",
                     "num_restored_files", "removed_files_size", "restored_files_size"}),
      {{Value(restored->SizeInBytes()), Value(std::ssize(restored->files())), Value(std::ssize(actions.removes)),
        Value(std::ssize(actions.adds)), Value(TotalSize(actions.removes)), Value(TotalSize(actions.adds))}});
}

}  // namespace mlv::statements
