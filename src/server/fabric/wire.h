#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "server/api.h"

// Helpers that all of Fabric's routes share.
namespace mlv::server::fabric {

inline constexpr const char* kJobType = "RefreshMaterializedLakeViews";
inline constexpr int64_t kPageSize = 100;

/// The patterns of these routes are relative to the path of a lakehouse.
std::vector<Route> JobRoutes();
std::vector<Route> JobScheduleRoutes();
std::vector<Route> DefinitionRoutes();

/// Formats an instant as Fabric does, in UTC with seven fractional digits and no zone.
std::string FabricTime(int64_t micros);
/// Returns the absolute URL of the call's lakehouse under `collection`, which is "lakehouses" or "items".
std::string LakehouseUrl(const Call& call, std::string_view collection);
void CheckJobType(std::string_view type);
[[noreturn]] void ThrowNoItem(std::string_view noun, std::string_view id);

/// Replies with one page of a list. `next` is the continuation token, if there is another page.
Response PageReply(const Call& call, Json items, std::optional<int64_t> next);
/// Replies with the page of `items` that the call's continuation token asks for.
Response PageOfAll(const Call& call, const std::vector<Json>& items);
Response Created(Response response, std::string location);

}  // namespace mlv::server::fabric
