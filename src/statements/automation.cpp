// The statements about schedules, tasks and webhooks.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/clock.h"
#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/files/location.h"
#include "lake/ledger_tables.h"
#include "notify/webhook.h"
#include "runs/ledger.h"
#include "schedule/commands.h"
#include "schedule/documents.h"
#include "schedule/semantic_model.h"
#include "schedule/service.h"
#include "schedule/timetable.h"
#include "sql/parser.h"
#include "statements/declarations.h"
#include "statements/execute.h"
#include "write/catalog_entries.h"

namespace mlv::statements {
namespace {

std::string SimpleName(const ast::QualifiedName& name) {
  return At(name.position, [&] {
    if (name.parts.size() > 1)
      throw Error(ErrorCode::kInvalidName, "a schedule or webhook is in no schema, so its name has one part");
    return lake::FoldNamePart(name.parts[0]);
  });
}

/// Returns whether IF NOT EXISTS leaves the statement nothing to do. Throws if the name is taken and nothing allows it.
bool KeepsExisting(const Context& context, const ast::NewName& name, bool exists, const std::string& what,
                   ErrorCode code_if_taken) {
  if (!exists || name.or_replace) return false;
  if (!name.if_not_exists) {
    throw Error({.code = code_if_taken,
                 .message = what + " already exists",
                 .position = name.name.position,
                 .hint = "Add OR REPLACE to change it, or IF NOT EXISTS to leave it."});
  }
  context.output().Note(what + " already exists");
  return true;
}

std::optional<int64_t> BoundOfSchedule(const std::optional<std::string>& text, TimeZone zone) {
  if (!text) return std::nullopt;
  if (const std::optional<int64_t> micros = ParseTimestamp(*text, zone)) return micros;
  throw Error(ErrorCode::kInvalidSchedule, QuoteString(*text) + " is not a timestamp such as '2026-05-01 08:00'");
}

void NoteStored(const Context& context, const schedule::Schedule& stored, std::string_view verb) {
  const std::optional<int64_t> next = stored.is_enabled ? NextTime(stored, NowMicros()) : std::nullopt;
  const std::string when =
      next ? fmt::format("; `mlv serve` next runs it at {} ({})",
                         FormatTimestamp(*next - (*next % 1'000'000), TimeZone::GetAny(stored.time_zone)),
                         stored.time_zone)
           : "";
  context.output().Note(fmt::format("{} schedule {}{}", verb, stored.name, when));
}

lake::ObjectName WrittenTable(Context& context, const ast::QualifiedName& name) {
  return At(name.position, [&] {
    const lake::ObjectName table = context.NameOf(name);
    lake::RefuseLedger(table);
    lake::RefuseTaskName(context.lake(), table);
    if (const lake::ObjectPtr object = context.catalog().Find(table)) {
      object->RequireKind(lake::ObjectKind::kTable);
      object->RequireChangeable();
    }
    return table;
  });
}

// What a task reads may be another task, or a table that only a task's first run will create.
lake::ObjectName ReadSource(Context& context, const ast::QualifiedName& name, const std::vector<lake::Task>& tasks) {
  const lake::ObjectName source = context.NameInAnyLake(name);
  const auto gives = [&](const lake::Task& task) {
    return task.name == source || std::ranges::count(task.writes, source) > 0;
  };
  if (std::ranges::none_of(tasks, gives)) context.GetReadable(name);
  return source;
}

void CheckTaskBody(const lake::Task& task) {
  if (!task.command.empty()) {
    schedule::VariableOfCommand(task.command);
    if (schedule::RefreshesSemanticModel(task)) schedule::CheckSemanticModel(task);
    return;
  }
  sql::Script script(task.sql, "the task's statements");
  if (!script.Next()) throw Error(ErrorCode::kSyntax, "a task needs statements or a COMMAND");
  while (script.Next()) {
  }
}

Value JoinedOrNull(const std::vector<std::string>& texts) { return TextOrNull(fmt::to_string(fmt::join(texts, ", "))); }
Value SecondOrNull(std::optional<int64_t> micros) { return micros ? Value(*micros - (*micros % 1'000'000)) : Value(); }

void ShowSchedules(const Context& context) {
  std::vector<Row> rows;
  for (const schedule::ScheduleStatus& status : schedule::ReadScheduleStatus(context.lake(), NowMicros())) {
    const schedule::Schedule& stored = status.schedule;
    rows.push_back({Value(stored.name), JoinedOrNull(stored.selectors),
                    Value(schedule::TriggerSql(stored.trigger) + (stored.is_full ? " FULL" : "") +
                          (stored.is_atomic ? " ATOMIC" : "")),
                    Value(stored.time_zone), Value(stored.is_enabled), SecondOrNull(status.next_micros),
                    SecondOrNull(status.last_micros),
                    status.last_status ? Value(StatusName(*status.last_status)) : Value()});
  }
  context.Show(sql::ParseSchema("name STRING, selectors STRING, trigger STRING, time_zone STRING, enabled BOOLEAN, "
                                "next_run TIMESTAMP, last_run TIMESTAMP, last_status STRING"),
               rows);
}

void ShowTasks(const Context& context) {
  std::vector<Row> rows;
  for (const lake::Task& task : lake::ListTasks(context.lake())) {
    rows.push_back({Value(task.name.ToString()), TextOrNull(JoinNames(task.reads)), TextOrNull(JoinNames(task.writes)),
                    TextOrNull(task.command), TextOrNull(task.sql), TextOrNull(task.comment)});
  }
  context.Show(TextColumns({"name", "reads", "writes", "command", "sql", "comment"}), rows);
}

void ShowWebhooks(const Context& context) {
  std::vector<Row> rows;
  for (const std::string& name : notify::FilesOfWebhooks(context.lake()).Names()) {
    const notify::Webhook webhook = notify::ReadWebhook(context.lake(), name);
    std::vector<std::string> events;
    events.reserve(webhook.rules.events.size());
    for (const AlertEvent event : webhook.rules.events)
      events.emplace_back(kAlertEventNames.at(static_cast<size_t>(event)));
    if (webhook.rules.events.contains(AlertEvent::kDroppedRows))
      events.back() += fmt::format(" over {}{}", webhook.rules.most_dropped, webhook.rules.is_percent ? "%" : "");
    rows.push_back({Value(name), Value(notify::WithoutSecret(webhook.url)), JoinedOrNull(webhook.selectors),
                    JoinedOrNull(events)});
  }
  context.Show(TextColumns({"name", "url", "selectors", "events"}), rows);
}

}  // namespace

void Execute(Context& context, const ast::CreateSchedule& statement) {
  const std::string name = SimpleName(statement.name.name);
  const bool exists = schedule::FilesOfSchedules(context.lake()).Definition(name).Exists();
  if (KeepsExisting(context, statement.name, exists, "schedule " + name, ErrorCode::kScheduleExists)) return;
  const std::string time_zone = statement.time_zone.value_or(context.session().settings.time_zone);
  const TimeZone zone = TimeZone::GetAny(time_zone);
  const schedule::Schedule wanted{.name = name,
                                  .selectors = statement.selectors,
                                  .trigger = statement.trigger,
                                  .time_zone = time_zone,
                                  .start_micros = BoundOfSchedule(statement.start, zone),
                                  .end_micros = BoundOfSchedule(statement.end, zone),
                                  .is_full = statement.is_full,
                                  .is_atomic = statement.is_atomic};
  NoteStored(context, StoreSchedule(context.lake(), wanted, schedule::IfExists::kReplace, NowMicros()),
             exists ? "replaced" : "created");
}

void Execute(Context& context, const ast::AlterSchedule& statement) {
  schedule::Schedule stored = schedule::GetSchedule(context.lake(), SimpleName(statement.name));
  if (std::exchange(stored.is_enabled, statement.is_enabled) != statement.is_enabled)
    StoreSchedule(context.lake(), stored, schedule::IfExists::kReplace, NowMicros());
  NoteStored(context, stored, statement.is_enabled ? "resumed" : "paused");
}

lake::Task BindTask(Context& context, const ast::CreateTask& statement, std::vector<lake::Task> others) {
  lake::Task task{.name = context.NameOf(statement.name.name),
                  .sql = statement.sql,
                  .command = statement.command,
                  .default_schema = context.session().schema,
                  .comment = statement.comment,
                  .properties = PropertiesOf(statement.properties, lake::ObjectKind::kTask)};
  CheckTaskBody(task);
  for (const ast::QualifiedName& name : statement.writes) task.writes.push_back(WrittenTable(context, name));
  for (const std::string& path : statement.folders)
    task.writes.push_back({.name = lake::NormalizeLocation(context.lake(), path)});
  others.push_back(task);
  for (const ast::QualifiedName& name : statement.reads) task.reads.push_back(ReadSource(context, name, others));
  return task;
}

void Execute(Context& context, const ast::CreateTask& statement) {
  const lake::ObjectName name = context.NameOf(statement.name.name);
  const bool exists = lake::ReadTask(context.lake(), name).has_value();
  if (KeepsExisting(context, statement.name, exists, "task " + name.ToString(), ErrorCode::kTableExists)) return;
  const lake::Task task = BindTask(context, statement, lake::ListTasks(context.lake()));
  At(statement.name.name.position, [&] { write::StoreTask(context.lake(), task, statement.name.or_replace); });
  context.output().Note(fmt::format("{} task {}", exists ? "replaced" : "created", task.name.ToString()));
}

void Execute(Context& context, const ast::CreateWebhook& statement) {
  const std::string name = SimpleName(statement.name.name);
  const bool exists = notify::FilesOfWebhooks(context.lake()).Definition(name).Exists();
  if (KeepsExisting(context, statement.name, exists, "webhook " + name, ErrorCode::kTableExists)) return;
  notify::StoreWebhook(context.lake(), {.name = name,
                                        .url = statement.url,
                                        .selectors = statement.selectors,
                                        .rules = statement.rules,
                                        .is_for_teams = statement.is_for_teams.value_or(false)});
  context.output().Note(fmt::format("{} webhook {}", exists ? "replaced" : "created", name));
}

void Execute(Context& context, const ast::DropAutomation& statement) {
  const lake::Lake& lake = context.lake();
  const bool is_task = statement.kind == ast::AutomationKind::kTask;
  const bool is_schedule = statement.kind == ast::AutomationKind::kSchedule;
  const std::string name = is_task ? context.NameOf(statement.name).ToString() : SimpleName(statement.name);
  const std::string what = std::array{"schedule ", "task ", "webhook "}.at(static_cast<size_t>(statement.kind)) + name;
  const lake::NamedFiles files = is_schedule ? schedule::FilesOfSchedules(lake) : notify::FilesOfWebhooks(lake);
  const bool was_there = is_task ? write::DropTask(lake, context.NameOf(statement.name)) : files.Drop(name);
  if (!was_there && !statement.if_exists) {
    throw Error({.code = is_schedule ? ErrorCode::kScheduleNotFound : ErrorCode::kViewNotFound,
                 .message = "there is no " + what,
                 .position = statement.name.position});
  }
  context.output().Note(was_there ? "dropped " + what : fmt::format("there is no {} to drop", what));
}

void Execute(Context& context, const ast::ShowAutomation& statement) {
  std::array{ShowSchedules, ShowTasks, ShowWebhooks}.at(static_cast<size_t>(statement.kind))(context);
}

}  // namespace mlv::statements
