#pragma once

#include <memory>
#include <string>
#include <vector>

#include "lake/fwd.h"
#include "pipeline/run_request.h"
#include "schedule/schedule.h"
#include "server/fields.h"

// Fabric's execution definitions, which are named selections of views. They are stored in the lake as Fabric's JSON.
namespace mlv::server::fabric {

/// The key of the schedule label that holds the id of the schedule's execution definition.
inline constexpr const char* kDefinitionLabel = "fabric.definition";

/// Takes the lock that must be held while definitions, or the schedules that use them, change.
[[nodiscard]] std::unique_ptr<storage::Lock> LockDefinitions(const lake::Lake& lake);

/// Returns all definitions in order of id.
std::vector<Json> ListDefinitions(const lake::Lake& lake);
/// Throws a Refusal if no definition has this id.
Json GetDefinition(const lake::Lake& lake, const std::string& id);
/// Stores a definition and updates the schedules that use it. Throws a Refusal if it is not valid, or
/// kSelectedNotFound.
void StoreDefinition(lake::Lake& lake, const Json& definition);
/// Deletes a definition together with the schedules that use it.
void DeleteDefinition(const lake::Lake& lake, const std::string& id);

/// Returns the definition id in a request body's "executionData", in lower case, or "" if it has none.
std::string DefinitionIdIn(const Fields& body);
/// Returns the run that a definition asks for. An empty id asks for a refresh of everything.
pipeline::RunRequest RequestOfDefinition(const lake::Lake& lake, const std::string& id);
void FollowDefinition(const lake::Lake& lake, const std::string& id, schedule::Schedule& schedule);

}  // namespace mlv::server::fabric
