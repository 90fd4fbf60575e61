// Schedules, tasks and webhooks.

#include <fmt/format.h>

#include <algorithm>

#include "base/duration.h"
#include "base/text.h"
#include "sql/grammar.h"

namespace mlv::sql {
namespace {

constexpr int64_t kDefaultQuietSeconds = 10;

int ReadSmallNumber(TokenStream& tokens, std::string_view what) {
  constexpr int64_t kAboveAnyLimit = 1'000'000'000;
  return static_cast<int>(std::min(tokens.TakeInteger(what), kAboveAnyLimit));
}

// Reads the unit that follows the number `count`, and returns the duration in seconds.
int64_t ReadUnitOfTime(TokenStream& tokens, int count) {
  const std::optional<int64_t> seconds = ParseDuration(std::to_string(count) + std::string(tokens.Peek().text));
  if (!seconds || tokens.Peek().kind != TokenKind::kWord) tokens.Fail("SECONDS, MINUTES, HOURS, DAYS or WEEKS");
  tokens.Take();
  return *seconds;
}

int ReadTimeOfDay(TokenStream& tokens) {
  const Position position = tokens.Peek().position();
  const std::optional<int> minutes = ParseMinuteOfDay(tokens.TakeString("a time such as '03:00'"));
  if (!minutes) ThrowSyntax("a time of day runs from '00:00' to '23:59'", position);
  return *minutes;
}

int ReadWeekday(TokenStream& tokens) {
  const std::optional<int> weekday = FindWeekday(tokens.Peek().text);
  if (!weekday) tokens.Fail("a weekday such as MONDAY");
  tokens.Take();
  return *weekday;
}

Trigger AtTimes(TokenStream& tokens, Trigger trigger) {
  tokens.Expect("AT");
  trigger.times = tokens.List(ReadTimeOfDay);
  return trigger;
}

Trigger ReadMonthly(TokenStream& tokens, int every) {
  Trigger trigger{.kind = TriggerKind::kMonthly, .every = every};
  tokens.Expect("ON");
  if (tokens.Accept("DAY")) {
    trigger.day = ReadSmallNumber(tokens, "a day of the month");
    return AtTimes(tokens, trigger);
  }
  const auto* week = std::ranges::find(kWeekNames, ToUpper(tokens.Peek().text));
  if (week == kWeekNames.end()) tokens.Fail("DAY and a number, or such as FIRST MONDAY");
  tokens.Take();
  trigger.week = static_cast<int>(week - kWeekNames.begin()) + 1;
  trigger.weekdays = {ReadWeekday(tokens)};
  return AtTimes(tokens, trigger);
}

Trigger ReadEvery(TokenStream& tokens) {
  const int count = tokens.Peek().kind == TokenKind::kNumber ? ReadSmallNumber(tokens, "a whole number") : 1;
  if (tokens.AcceptAny({"MONTH", "MONTHS"})) return ReadMonthly(tokens, count);
  if (tokens.Peek().IsAny({"DAY", "DAYS"}) && tokens.Peek(1).Is("AT") && tokens.Peek(2).kind == TokenKind::kString) {
    tokens.Take();
    return AtTimes(tokens, {.kind = TriggerKind::kDaily, .every = count});
  }
  return {.kind = TriggerKind::kInterval, .seconds = ReadUnitOfTime(tokens, count)};
}

std::vector<std::string> ReadSelectors(TokenStream& tokens) {
  const auto read = [](TokenStream& item) { return item.TakeString("a selector in quotes, such as '+gold.sales'"); };
  return tokens.ListInOptionalParentheses(read);
}

ast::CreateSchedule ReadCreateSchedule(TokenStream& tokens, ast::NewName name) {
  ast::CreateSchedule schedule{.name = std::move(name)};
  if (tokens.Accept("FOR")) schedule.selectors = ReadSelectors(tokens);
  schedule.trigger = ReadTrigger(tokens);
  while (true) {
    if (tokens.Accept({"AT", "TIME", "ZONE"}) || tokens.Accept({"TIME", "ZONE"})) {
      schedule.time_zone = tokens.TakeString("a time zone in quotes");
    } else if (tokens.Accept("STARTING")) {
      schedule.start = tokens.TakeString("a timestamp in quotes");
    } else if (tokens.Accept("ENDING")) {
      schedule.end = tokens.TakeString("a timestamp in quotes");
    } else if (tokens.Accept("FULL")) {
      schedule.is_full = true;
    } else if (tokens.Accept("ATOMIC")) {
      schedule.is_atomic = true;
    } else if (schedule.selectors.empty() && tokens.Accept("FOR")) {
      schedule.selectors = ReadSelectors(tokens);
    } else {
      return schedule;
    }
  }
}

void ReadWritesClause(TokenStream& tokens, ast::CreateTask& task) {
  tokens.Expect("(");
  for (bool more = true; more; more = tokens.Accept(",")) {
    if (tokens.Peek().kind == TokenKind::kString) {
      task.folders.push_back(tokens.TakeString("a folder"));
    } else {
      task.writes.push_back(tokens.TakeQualifiedName("a table's name, or a folder in quotes"));
    }
  }
  tokens.Expect(")");
}

void ReadTaskBody(TokenStream& tokens, ast::CreateTask& task) {
  if (tokens.Accept("COMMAND")) {
    task.command = ToLower(tokens.TakeName("the name of an allowed command").name);
  } else if (tokens.Peek().kind == TokenKind::kString) {
    task.sql = tokens.TakeString("statements in quotes");
  } else {
    const Nesting nesting(tokens);
    const size_t start = tokens.offset();
    ReadStatement(tokens);
    task.sql = tokens.TextSince(start);
  }
}

ast::CreateTask ReadCreateTask(TokenStream& tokens, ast::NewName name) {
  ast::CreateTask task{.name = std::move(name)};
  while (!tokens.Accept("AS")) {
    if (task.reads.empty() && tokens.Accept("READS")) {
      task.reads =
          tokens.ListInParentheses([](TokenStream& item) { return item.TakeQualifiedName("a table or view"); });
    } else if (tokens.Accept("WRITES")) {
      ReadWritesClause(tokens, task);
    } else if (tokens.Accept("COMMENT")) {
      task.comment = tokens.TakeString("a comment in quotes");
    } else if (task.properties.empty() && tokens.Accept("TBLPROPERTIES")) {
      task.properties = ReadProperties(tokens);
    } else {
      tokens.Fail("READS, WRITES, COMMENT, TBLPROPERTIES or AS");
    }
  }
  ReadTaskBody(tokens, task);
  return task;
}

AlertEvent ReadAlertEvent(TokenStream& tokens, AlertRules& rules) {
  if (tokens.Accept("FAILURE")) return AlertEvent::kFailure;
  if (tokens.Accept("RECOVERY")) return AlertEvent::kRecovery;
  if (tokens.Accept("SUCCESS")) return AlertEvent::kSuccess;
  if (tokens.Accept({"MISSED", "LAG"})) return AlertEvent::kMissedLag;
  if (tokens.Accept({"STALE", "SOURCE"})) return AlertEvent::kStaleSource;
  if (!tokens.Accept({"DROPPED", "OVER"}))
    tokens.Fail("FAILURE, RECOVERY, SUCCESS, MISSED LAG, STALE SOURCE or DROPPED OVER");
  const ast::DropLimitRule limit = ReadDropLimitRule(tokens);
  rules.most_dropped = limit.most;
  rules.is_percent = limit.is_percent;
  return AlertEvent::kDroppedRows;
}

ast::CreateWebhook ReadCreateWebhook(TokenStream& tokens, ast::NewName name) {
  ast::CreateWebhook webhook{.name = std::move(name)};
  tokens.Expect("URL");
  webhook.url = tokens.TakeString("a URL in quotes");
  while (true) {
    if (tokens.Accept("FOR")) {
      webhook.selectors = ReadSelectors(tokens);
    } else if (tokens.Accept("ON")) {
      const auto read = [&](TokenStream& item) { return ReadAlertEvent(item, webhook.rules); };
      const std::vector<AlertEvent> events = tokens.ListInOptionalParentheses(read);
      webhook.rules.events = {events.begin(), events.end()};
    } else if (tokens.Accept("FORMAT")) {
      if (!tokens.Peek().IsAny({"SLACK", "TEAMS"})) tokens.Fail("SLACK or TEAMS");
      webhook.is_for_teams = tokens.Take().Is("TEAMS");
    } else {
      return webhook;
    }
  }
}

/// Converts a Quartz cron expression, as Databricks uses, to the five-field form. Quartz also has seconds and perhaps a
/// year, and counts Sunday as 1. Text with another number of fields is returned unchanged.
std::string CronOfQuartz(const std::string& quartz, Position position) {
  std::vector<std::string_view> fields = Split(quartz, ' ');
  std::erase(fields, "");
  if (fields.size() != 6 && fields.size() != 7) return quartz;
  if (fields.size() == 7 && !(fields[6] == "*" || fields[6] == "?"))
    ThrowUnsupported("a year in a cron expression", position);
  if (!std::ranges::all_of(fields[0], IsDigit)) ThrowUnsupported("a cron expression with several seconds", position);
  std::string weekdays(fields[5]);
  for (size_t index = 0; index < weekdays.size(); ++index) {
    const bool is_day =
        IsDigit(weekdays[index]) && (index == 0 || (weekdays[index - 1] != '/' && weekdays[index - 1] != '#'));
    if (is_day) --weekdays[index];
  }
  std::string cron = fmt::format("{} {} {} {} {}", fields[1], fields[2], fields[3], fields[4], weekdays);
  std::ranges::replace(cron, '?', '*');
  return cron;
}

}  // namespace

std::optional<ast::ScheduleClause> TryReadScheduleClause(TokenStream& tokens) {
  if (tokens.Accept({"TRIGGER", "ON", "UPDATE"})) {
    ast::ScheduleClause clause{.trigger = Trigger{.kind = TriggerKind::kChange, .seconds = kDefaultQuietSeconds}};
    if (!tokens.Accept({"AT", "MOST", "EVERY"})) return clause;
    tokens.Accept("INTERVAL");
    // AT MOST EVERY becomes a fixed interval. Most of its runs find nothing changed, which costs next to nothing.
    clause.trigger = ReadEvery(tokens);
    return clause;
  }
  if (!tokens.Accept("SCHEDULE")) return std::nullopt;
  tokens.Accept("REFRESH");
  const size_t start = tokens.offset();
  ast::ScheduleClause clause{.trigger = ReadTrigger(tokens)};
  if (clause.trigger.kind == TriggerKind::kCron)
    clause.trigger.cron = CronOfQuartz(clause.trigger.cron, tokens.Since(start));
  if (tokens.Accept({"AT", "TIME", "ZONE"})) clause.time_zone = tokens.TakeString("a time zone in quotes");
  return clause;
}

Trigger ReadTrigger(TokenStream& tokens) {
  if (tokens.Accept("EVERY")) return ReadEvery(tokens);
  if (tokens.Accept("CRON"))
    return {.kind = TriggerKind::kCron, .cron = tokens.TakeString("a cron expression in quotes")};
  if (tokens.Accept("DAILY")) return AtTimes(tokens, {.kind = TriggerKind::kDaily});
  if (tokens.Accept("MONTHLY")) return ReadMonthly(tokens, 1);
  if (tokens.Accept("WEEKLY")) {
    tokens.Expect("ON");
    return AtTimes(tokens, {.kind = TriggerKind::kWeekly, .weekdays = tokens.List(ReadWeekday)});
  }
  if (!tokens.Accept({"ON", "CHANGE"})) tokens.Fail("EVERY, CRON, DAILY, WEEKLY, MONTHLY or ON CHANGE");
  return {.kind = TriggerKind::kChange,
          .seconds = tokens.Accept("QUIET") ? ReadUnitOfTime(tokens, ReadSmallNumber(tokens, "a whole number"))
                                            : kDefaultQuietSeconds};
}

std::optional<StatementNode> TryReadCreateAutomation(TokenStream& tokens, bool or_replace) {
  if (!tokens.Peek().IsAny({"SCHEDULE", "TASK", "WEBHOOK"})) return std::nullopt;
  const Token& kind = tokens.Take();
  ast::NewName name{.or_replace = or_replace, .if_not_exists = ReadIfNotExists(tokens)};
  name.name = tokens.TakeQualifiedName("a name");
  if (kind.Is("SCHEDULE")) return ReadCreateSchedule(tokens, std::move(name));
  if (kind.Is("TASK")) return ReadCreateTask(tokens, std::move(name));
  return ReadCreateWebhook(tokens, std::move(name));
}

std::optional<ast::AutomationKind> TryReadAutomationKind(TokenStream& tokens) {
  if (tokens.AcceptAny({"SCHEDULE", "SCHEDULES"})) return ast::AutomationKind::kSchedule;
  if (tokens.AcceptAny({"TASK", "TASKS"})) return ast::AutomationKind::kTask;
  if (tokens.AcceptAny({"WEBHOOK", "WEBHOOKS"})) return ast::AutomationKind::kWebhook;
  return std::nullopt;
}

ast::AlterSchedule ReadAlterSchedule(TokenStream& tokens) {
  ast::AlterSchedule alter{.name = tokens.TakeQualifiedName("a schedule's name"), .is_enabled = tokens.At("RESUME")};
  if (!tokens.AcceptAny({"PAUSE", "RESUME"}))
    tokens.Fail("PAUSE or RESUME", "CREATE OR REPLACE SCHEDULE changes the rest.");
  return alter;
}

}  // namespace mlv::sql
