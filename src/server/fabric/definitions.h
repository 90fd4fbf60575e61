#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lake/lake.h"
#include "pipeline/run_request.h"
#include "schedule/schedule.h"
#include "server/fields.h"

// Execution definitions: named choices of views, stored in the lake as Fabric's JSON.
namespace mlv::server::fabric {

/// The label of a schedule that holds the id of its definition.
inline constexpr const char* kDefinitionLabel = "fabric.definition";

/// Held while definitions or the schedules that use them change.
[[nodiscard]] std::unique_ptr<storage::Lock> LockDefinitions(const lake::Lake& lake);

/// In order of id.
std::vector<Json> ListDefinitions(const lake::Lake& lake);
/// Throws a Refusal if there is none.
Json GetDefinition(const lake::Lake& lake, const std::string& id);
/// The schedules that use it follow. Throws a Refusal if it is not valid, or kSelectedNotFound.
void StoreDefinition(lake::Lake& lake, const Json& definition);
/// With the schedules that use it.
void DeleteDefinition(const lake::Lake& lake, const std::string& id);

/// The id in a body's executionData, in lower case; empty for none.
std::string DefinitionIdIn(const Fields& body);
/// For an empty id, a refresh of everything.
pipeline::RunRequest RequestOfDefinition(const lake::Lake& lake, const std::string& id);
void FollowDefinition(const lake::Lake& lake, const std::string& id, schedule::Schedule& schedule);

}  // namespace mlv::server::fabric
