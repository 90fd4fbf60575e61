#include "schedule/documents.h"

#include <algorithm>

#include "base/datetime_text.h"
#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "base/value_text.h"
#include "lake/documents.h"
#include "lake/layout.h"
#include "schedule/schedule.h"

namespace mlv::schedule {
namespace {

constexpr std::array<std::string_view, 6> kTriggerNames = {"interval", "cron", "daily", "weekly", "monthly", "change"};

Json TriggerToJson(const Trigger& trigger) {
  Json json{{"type", kTriggerNames.at(static_cast<size_t>(trigger.kind))}};
  const auto weekday = [](int number) { return kWeekdayNames.at(static_cast<size_t>(number - 1)); };
  if (trigger.kind == TriggerKind::kInterval || trigger.kind == TriggerKind::kChange) json["seconds"] = trigger.seconds;
  if (trigger.kind == TriggerKind::kCron) json["expression"] = trigger.cron;
  for (const int minute : trigger.times) json["times"].push_back(FormatMinuteOfDay(minute));
  if (trigger.kind == TriggerKind::kDaily || trigger.kind == TriggerKind::kMonthly) json["every"] = trigger.every;
  if (trigger.kind == TriggerKind::kWeekly) {
    for (const int number : trigger.weekdays) json["weekdays"].push_back(weekday(number));
  } else if (trigger.kind == TriggerKind::kMonthly && trigger.week == 0) {
    json["day"] = trigger.day;
  } else if (trigger.kind == TriggerKind::kMonthly) {
    json.update({{"week", trigger.week}, {"weekday", weekday(trigger.weekdays.at(0))}});
  }
  return json;
}

/// Returns `otherwise` if the key is absent or null. Throws kInvalidSchedule if its value has the wrong type.
template <typename Type>
Type ValueOr(const Json& json, const char* key, Type otherwise) {
  const auto found = json.find(key);
  if (found == json.end() || found->is_null()) return otherwise;
  try {
    if (found->is_number_float() || (found->is_number() && std::is_same_v<Type, int> && *found != found->get<int>()))
      throw Error(ErrorCode::kInvalidSchedule, fmt::format("{} is not a whole number of a usual size", Quote(key)));
    return found->get<Type>();
  } catch (const Json::exception&) {
    throw Error(ErrorCode::kInvalidSchedule, fmt::format("{} cannot be {}", Quote(key), Dump(*found)));
  }
}

template <typename Number>
Number RequireParsed(std::optional<Number> parsed, std::string_view text, std::string_view kind) {
  if (!parsed) throw Error(ErrorCode::kInvalidSchedule, fmt::format("{} is not {}", QuoteString(text), kind));
  return *parsed;
}

Trigger TriggerFromJson(const Json& json) {
  using Texts = std::vector<std::string>;
  const auto* name = std::ranges::find(kTriggerNames, ValueOr<std::string>(json, "type", ""));
  if (name == kTriggerNames.end()) {
    throw Error(ErrorCode::kInvalidSchedule,
                "a schedule needs a trigger of type interval, cron, daily, weekly, monthly or change");
  }
  Trigger trigger{.kind = static_cast<TriggerKind>(name - kTriggerNames.begin()),
                  .seconds = ValueOr<int64_t>(json, "seconds", 0),
                  .cron = ValueOr<std::string>(json, "expression", ""),
                  .every = ValueOr(json, "every", 1),
                  .day = ValueOr(json, "day", 0),
                  .week = ValueOr(json, "week", 0)};
  for (const std::string& time : ValueOr(json, "times", Texts()))
    trigger.times.push_back(RequireParsed(ParseMinuteOfDay(time), time, "a time such as '03:00'"));
  const Texts weekdays =
      trigger.week == 0 ? ValueOr(json, "weekdays", Texts()) : Texts{ValueOr<std::string>(json, "weekday", "")};
  for (const std::string& weekday : weekdays)
    trigger.weekdays.push_back(RequireParsed(FindWeekday(weekday), weekday, "a weekday"));
  return trigger;
}

Json InstantToJson(std::optional<int64_t> micros) { return micros ? Json(FormatInstant(*micros)) : Json(); }

std::optional<int64_t> InstantAt(const Json& json, const char* key, TimeZone zone = {}) {
  const auto text = ValueOr<std::string>(json, key, "");
  return text.empty() ? std::nullopt : std::optional(RequireParsed(ParseTimestamp(text, zone), text, "a timestamp"));
}

}  // namespace

std::string EncodeSchedule(const Schedule& schedule) {
  return Dump({{"name", schedule.name},
               {"selectors", schedule.selectors},
               {"trigger", TriggerToJson(schedule.trigger)},
               {"time_zone", schedule.time_zone},
               {"start", InstantToJson(schedule.start_micros)},
               {"end", InstantToJson(schedule.end_micros)},
               {"full", schedule.is_full},
               {"atomic", schedule.is_atomic},
               {"enabled", schedule.is_enabled},
               {"labels", schedule.labels},
               {"id", schedule.id},
               {"created", FormatInstant(schedule.created_micros)},
               {"changed", FormatInstant(schedule.changed_micros)}});
}

Schedule DecodeSchedule(std::string_view text) {
  const Json json = Json::parse(text, nullptr, false);
  if (!json.is_object()) throw Error(ErrorCode::kInvalidSchedule, "a schedule must be a JSON object");
  lake::RefuseNewerFormat(ValueOr<int64_t>(json, "format", 1), "the schedule");
  const auto time_zone = ValueOr<std::string>(json, "time_zone", "UTC");
  const TimeZone zone = TimeZone::GetAny(time_zone);
  return {.name = ValueOr<std::string>(json, "name", ""),
          .selectors = ValueOr(json, "selectors", std::vector<std::string>()),
          .trigger = TriggerFromJson(json.value("trigger", Json::object())),
          .time_zone = time_zone,
          .start_micros = InstantAt(json, "start", zone),
          .end_micros = InstantAt(json, "end", zone),
          .is_full = ValueOr(json, "full", false),
          .is_atomic = ValueOr(json, "atomic", false),
          .is_enabled = ValueOr(json, "enabled", true),
          .labels = ValueOr(json, "labels", std::map<std::string, std::string>()),
          .id = ValueOr<std::string>(json, "id", ""),
          .created_micros = InstantAt(json, "created").value_or(0),
          .changed_micros = InstantAt(json, "changed").value_or(0)};
}

std::string EncodeState(const ScheduleState& state) {
  Json json{{"id", state.id}, {"done", state.done_micros}, {"sources", state.sources}, {"pending", Json::array()}};
  for (const PendingRun& run : state.pending)
    json["pending"].push_back({{"runId", run.run_id}, {"until", run.until_micros}, {"sources", run.sources}});
  if (state.last_status && state.last_micros) {
    json["last"] = {
        {"runId", state.last_run_id}, {"status", StatusName(*state.last_status)}, {"started", *state.last_micros}};
  }
  return Dump(json);
}

ScheduleState DecodeState(std::string_view text) try {
  const Json json = Json::parse(text);
  ScheduleState state{
      .id = TextAt(json, "id"), .done_micros = NumberAt(json, "done"), .sources = TextAt(json, "sources")};
  for (const Json& run : json.at("pending"))
    state.pending.push_back({TextAt(run, "runId"), NumberAt(run, "until"), TextAt(run, "sources")});
  if (const auto last = json.find("last"); last != json.end()) {
    state.last_run_id = TextAt(*last, "runId");
    state.last_status = lake::FindStatus(TextAt(*last, "status"));
    state.last_micros = NumberAt(*last, "started");
  }
  return state;
} catch (const Json::exception&) {
  return {};
}

}  // namespace mlv::schedule
