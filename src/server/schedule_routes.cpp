// The routes about schedules.

#include <mutex>

#include "base/append.h"
#include "base/clock.h"
#include "base/text.h"
#include "base/value_text.h"
#include "schedule/timekeeper.h"
#include "schedule/timetable.h"
#include "server/api.h"
#include "server/fields.h"
#include "server/run_json.h"

namespace mlv::server {
namespace {

constexpr size_t kPreviewedTimes = 5;

Json TimeOrNull(std::optional<int64_t> micros) { return micros ? Json(FormatInstant(*micros)) : Json(); }

Json ScheduleStatusJson(const schedule::ScheduleStatus& status) {
  Json json = Json::parse(schedule::EncodeSchedule(status.schedule));
  json["description"] = schedule::TriggerSql(status.schedule.trigger);
  json["next"] = TimeOrNull(status.next_micros);
  Json& last = json["last_run"];
  if (status.last_run_id.empty()) return json;
  last["run_id"] = status.last_run_id;
  last["status"] = status.last_status ? Json(lake::StatusName(*status.last_status)) : Json();
  last["time"] = TimeOrNull(status.last_micros);
  return json;
}

Response ScheduleReply(const Call& call, const schedule::Schedule& schedule) {
  for (const schedule::ScheduleStatus& status : schedule::ReadScheduleStatus(call.api.lake(), NowMicros())) {
    if (status.schedule.name == schedule.name) return Reply(ScheduleStatusJson(status));
  }
  return Reply(ScheduleStatusJson({.schedule = schedule}));
}

schedule::Schedule ScheduleInBody(const Call& call) {
  // Keys that only responses have are accepted and ignored, so that a client can edit a response and send it back.
  const std::vector<std::string> ignored{"name", "id", "created", "changed", "description", "next", "last_run"};
  const Fields body = ParseBody(call.request);
  body.RefuseOthers(Concatenate(
      {"selectors", "trigger", "time_zone", "start", "end", "full", "atomic", "enabled", "labels"}, ignored));
  Json stored = body.json();
  for (const std::string& key : ignored) stored.erase(key);
  return schedule::DecodeSchedule(Dump(stored));
}

Response ListSchedules(const Call& call) {
  Json json;
  Json& schedules = json["schedules"] = Json::array();
  for (const schedule::ScheduleStatus& status : schedule::ReadScheduleStatus(call.api.lake(), NowMicros())) {
    schedules.push_back(ScheduleStatusJson(status));
  }
  return Reply(json);
}

Response GetSchedule(const Call& call) {
  return ScheduleReply(call, schedule::GetSchedule(call.api.lake(), call.parts.at("name")));
}

/// If the request has an If-Match header, it must equal the "changed" time of the stored schedule.
void RequireVersion(const Call& call, const std::string& name) {
  std::string expected = call.request.Header("if-match");
  std::erase(expected, '"');
  if (expected.empty() || expected == FormatInstant(schedule::GetSchedule(call.api.lake(), name).changed_micros))
    return;
  throw Refusal(412, "MLV_SCHEDULE_CHANGED",
                fmt::format("the schedule {} has been changed elsewhere meanwhile", Quote(name)),
                "Open it again, and repeat your change.");
}

Response PutSchedule(const Call& call) {
  schedule::Schedule schedule = ScheduleInBody(call);
  schedule.name = call.parts.at("name");
  const auto if_exists =
      call.request.Header("if-none-match") == "*" ? schedule::IfExists::kFail : schedule::IfExists::kReplace;
  const std::scoped_lock lock(call.api.schedule_mutex());
  RequireVersion(call, schedule.name);
  schedule = schedule::StoreSchedule(call.api.lake(), std::move(schedule), if_exists, NowMicros());
  call.api.NoteChange();
  return ScheduleReply(call, schedule);
}

Response DropSchedule(const Call& call) {
  schedule::DropSchedule(call.api.lake(), call.parts.at("name"));
  call.api.NoteChange();
  return {.status = 204};
}

Response RunSchedule(const Call& call) {
  const schedule::Schedule schedule = schedule::GetSchedule(call.api.lake(), call.parts.at("name"));
  return AcceptedRun(call.api.service().Submit(RequestOf(schedule, lake::RunTrigger::kApi)));
}

Response PreviewSchedule(const Call& call) {
  schedule::Schedule schedule = ScheduleInBody(call);
  const int64_t now_micros = NowMicros();
  schedule.created_micros = schedule.changed_micros = now_micros;
  // An interval counts from the creation of the schedule that this one would replace.
  const std::optional<std::string> replaced = call.request.Parameter("replaces");
  if (replaced) schedule.created_micros = schedule::GetSchedule(call.api.lake(), *replaced).created_micros;
  schedule.is_enabled = true;
  schedule::CheckTimetable(schedule);
  Json json;
  json["description"] = schedule::TriggerSql(schedule.trigger);
  Json& times = json["times"] = Json::array();
  for (auto next = schedule::NextDue(schedule, {}, now_micros); next && times.size() < kPreviewedTimes;
       next = schedule::NextTime(schedule, *next)) {
    times.push_back(FormatInstant(*next));
  }
  return Reply(json);
}

}  // namespace

std::vector<Route> ScheduleRoutes() {
  const std::string schedule = "/api/v1/schedules/{name}";
  return {{"GET", "/api/v1/schedules", Right::kRead, ListSchedules},
          {"GET", schedule, Right::kRead, GetSchedule},
          {"PUT", schedule, Right::kWrite, PutSchedule},
          {"DELETE", schedule, Right::kWrite, DropSchedule},
          {"POST", schedule + "/run", Right::kWrite, RunSchedule},
          {"POST", "/api/v1/timetable", Right::kRead, PreviewSchedule}};
}

}  // namespace mlv::server
