#include "server/fabric/wire.h"

#include "base/calendar.h"
#include "base/text.h"
#include "base/value_text.h"
#include "server/fields.h"
#include "storage/remote/url.h"

namespace mlv::server::fabric {
namespace {

std::string UrlOf(const Call& call, const std::vector<std::string>& path) {
  const std::string& public_url = call.api.options().public_url;
  const std::string scheme = call.api.options().tls ? "https://" : "http://";
  std::string url = public_url.empty() ? scheme + call.request.Header("host") : public_url;
  for (const std::string& part : path) url += '/' + storage::EncodePercents(part, "-_.");
  return url;
}

}  // namespace

std::string FabricTime(int64_t micros) {
  const int64_t fraction = FloorModulo(micros, kMicrosPerSecond);
  std::string text = FormatInstant(micros - fraction);
  text.pop_back();
  return fmt::format("{}.{:06}0", text, fraction);
}

std::string LakehouseUrl(const Call& call, std::string_view collection) {
  return UrlOf(
      call, {"v1", "workspaces", call.parts.at("workspaceId"), std::string(collection), call.parts.at("lakehouseId")});
}

void CheckJobType(std::string_view type) {
  if (EqualsIgnoreCase(type, kJobType)) return;
  throw Refusal(400, "InvalidJobType", fmt::format("the only job type is {}", kJobType));
}

void ThrowNoItem(std::string_view noun, std::string_view id) {
  throw Refusal(404, "ItemNotFound", fmt::format("there is no {} {}", noun, Quote(id)));
}

Response PageReply(const Call& call, Json items, std::optional<int64_t> next) {
  Json json;
  json["value"] = std::move(items);
  if (next) {
    json["continuationToken"] = std::to_string(*next);
    json["continuationUri"] = fmt::format("{}?continuationToken={}", UrlOf(call, call.request.path), *next);
  }
  return Reply(json);
}

Response PageOfAll(const Call& call, const std::vector<Json>& items) {
  const int64_t first = std::min(NumberParameter(call.request, "continuationToken").value_or(0), std::ssize(items));
  const int64_t end = std::min(first + kPageSize, std::ssize(items));
  Json page = Json::array_t(items.begin() + first, items.begin() + end);
  return PageReply(call, std::move(page), end < std::ssize(items) ? std::optional(end) : std::nullopt);
}

Response Created(Response response, std::string location) {
  response.status = 201;
  response.headers["Location"] = std::move(location);
  return response;
}

}  // namespace mlv::server::fabric
