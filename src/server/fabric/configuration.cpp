#include "server/fabric/configuration.h"

#include "base/datetime_text.h"
#include "base/text.h"
#include "server/fabric/wire.h"

// Both conversions go through the JSON of our own triggers, which writes times and weekdays as Fabric does.
namespace mlv::server::fabric {
namespace {

constexpr int64_t kLongestIntervalMinutes = 5'270'400;
constexpr size_t kMostTimes = 100;
const std::vector<std::string> kWeekIndexes{"First", "Second", "Third", "Fourth", "Fifth"};

int64_t BoundAt(const Fields& configuration, const char* key) {
  const std::optional<int64_t> micros = ParseTimestamp(configuration.Text(key));
  if (!micros) ThrowInvalid(Quote(key) + " must be a time such as 2026-05-01T08:00:00Z");
  return *micros;
}

std::string BoundText(int64_t micros) {
  const std::string text = FabricTime(micros);
  return text.substr(0, text.find('.'));
}

void ReadMonthly(const Fields& configuration, Json& trigger) {
  trigger["every"] = configuration.Number("recurrence", 1, 12);
  const Fields occurrence = configuration.Object("occurrence");
  if (occurrence.Choice("occurrenceType", {"DayOfMonth", "OrdinalWeekday"}) == 0) {
    trigger["day"] = occurrence.Number("dayOfMonth", 1, 31);
  } else {
    trigger["week"] = occurrence.Choice("weekIndex", kWeekIndexes) + 1;
    trigger["weekday"] = occurrence.Text("weekday");
  }
}

Json TriggerOf(const Fields& configuration) {
  const std::vector<std::string> ours{"interval", "daily", "weekly", "monthly"};
  const std::string& type = ours[configuration.Choice("type", {"Cron", "Daily", "Weekly", "Monthly"})];
  Json trigger{{"type", type}};
  if (type == "interval") {
    trigger["seconds"] = configuration.Number("interval", 1, kLongestIntervalMinutes) * 60;
    return trigger;
  }
  const std::vector<std::string> times = configuration.Texts("times");
  if (times.empty() || times.size() > kMostTimes)
    ThrowInvalid(fmt::format("`times` must have 1 to {} entries", kMostTimes));
  trigger["times"] = times;
  if (type == "weekly") trigger["weekdays"] = configuration.Texts("weekdays");
  if (type == "monthly") ReadMonthly(configuration, trigger);
  return trigger;
}

void WriteMonthly(const Trigger& trigger, const Json& encoded, Json& json) {
  json["recurrence"] = trigger.every;
  Json& occurrence = json["occurrence"];
  occurrence["occurrenceType"] = trigger.week == 0 ? "DayOfMonth" : "OrdinalWeekday";
  if (trigger.week == 0) {
    occurrence["dayOfMonth"] = trigger.day;
  } else {
    occurrence["weekIndex"] = kWeekIndexes.at(static_cast<size_t>(trigger.week) - 1);
    occurrence["weekday"] = encoded.at("weekday");
  }
}

}  // namespace

void ReadConfiguration(const Fields& configuration, schedule::Schedule& schedule) {
  const Json ours{{"trigger", TriggerOf(configuration)}};
  schedule.trigger = schedule::DecodeSchedule(Dump(ours)).trigger;
  schedule.time_zone = configuration.Text("localTimeZoneId");
  schedule.start_micros = BoundAt(configuration, "startDateTime");
  schedule.end_micros = BoundAt(configuration, "endDateTime");
}

std::optional<Json> ConfigurationJson(const schedule::Schedule& schedule) {
  const Trigger& trigger = schedule.trigger;
  const Json encoded = Json::parse(schedule::EncodeSchedule(schedule)).at("trigger");
  Json json;
  if (trigger.kind == TriggerKind::kInterval && trigger.seconds % 60 == 0) {
    json["type"] = "Cron";
    json["interval"] = trigger.seconds / 60;
  } else if (trigger.kind == TriggerKind::kDaily && trigger.every == 1) {
    json["type"] = "Daily";
  } else if (trigger.kind == TriggerKind::kWeekly) {
    json["type"] = "Weekly";
    json["weekdays"] = encoded.at("weekdays");
  } else if (trigger.kind == TriggerKind::kMonthly) {
    json["type"] = "Monthly";
    WriteMonthly(trigger, encoded, json);
  } else {
    return std::nullopt;
  }
  if (!trigger.times.empty()) json["times"] = encoded.at("times");
  json["startDateTime"] = BoundText(schedule.start_micros.value_or(schedule.created_micros));
  json["endDateTime"] = schedule.end_micros ? BoundText(*schedule.end_micros) : "9999-12-31T00:00:00";
  json["localTimeZoneId"] = schedule.time_zone;
  return json;
}

}  // namespace mlv::server::fabric
