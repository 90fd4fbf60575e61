#pragma once

#include <optional>

#include "schedule/schedule.h"
#include "server/fields.h"

// The `configuration` of a schedule in Fabric, which says when it fires.
namespace mlv::server::fabric {

/// Sets the schedule's trigger, time zone, start and end from Fabric's JSON. Throws a Refusal.
void ReadConfiguration(const Fields& configuration, schedule::Schedule& schedule);
/// Returns the schedule's timing as Fabric's JSON, or nothing if Fabric has no such trigger.
std::optional<Json> ConfigurationJson(const schedule::Schedule& schedule);

}  // namespace mlv::server::fabric
