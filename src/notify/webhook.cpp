#include "notify/webhook.h"

#include <algorithm>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "lake/catalog.h"
#include "lake/documents.h"
#include "lake/graph.h"
#include "lake/lake.h"
#include "storage/secret_file.h"

namespace mlv::notify {
namespace {

std::string_view HostOfUrl(std::string_view url) {
  url.remove_prefix(std::min(url.find("://") + 3, url.size()));
  url = url.substr(0, url.find_first_of("/?#"));
  return url.substr(url.rfind('@') + 1);
}

bool IsSecretUrl(std::string_view url) { return !url.starts_with("env:"); }

// Another user's webhook cannot be read, and can still be replaced.
bool HasContent(const storage::Place& file, const std::string& text) try {
  return file.Read() == text;
} catch (const Error&) {
  return false;
}

}  // namespace

Webhook ReadWebhook(const lake::Lake& lake, const std::string& name) {
  const storage::Place file = FilesOfWebhooks(lake).Definition(name);
  const Json json = Json::parse(file.Read().value_or(""), nullptr, false);
  try {
    lake::RefuseNewerFormat(NumberAt(json, "format"), file.path());
    Webhook webhook{.name = name,
                    .url = TextAt(json, "url"),
                    .selectors = json.at("selectors").get<std::vector<std::string>>(),
                    .rules = AlertRules{.events = {},
                                        .most_dropped = json.at("mostDropped").get<double>(),
                                        .is_percent = json.at("isPercent").get<bool>()},
                    .is_for_teams = json.at("teams").get<bool>()};
    for (const Json& event : json.at("events")) {
      const auto* found = std::ranges::find(kAlertEventNames, event.get<std::string>());
      if (found != kAlertEventNames.end())
        webhook.rules.events.insert(static_cast<AlertEvent>(found - kAlertEventNames.begin()));
    }
    // An earlier release, or a copy of the lake, may have left the file readable to all.
    if (IsSecretUrl(webhook.url)) storage::RestrictToOwner(file);
    return webhook;
  } catch (const Json::exception&) {
    // The parser's own message could quote the URL.
    throw ErrorWithoutValues(ErrorCode::kInvalidFile, file.path() + " is damaged");
  }
}

void StoreWebhook(lake::Lake& lake, const Webhook& webhook) {
  const std::string url = ToLower(webhook.url);
  const bool is_http = (url.starts_with("http://") || url.starts_with("https://")) && !HostOfUrl(url).empty();
  if (!is_http && !(webhook.url.starts_with("env:") && url.size() > 4)) {
    throw Error(ErrorCode::kInvalidProperty,
                "a webhook's URL starts with https:// or http://, or is env: and a variable's name");
  }
  if (IsSecretUrl(webhook.url) && !lake.root().IsLocal()) {
    throw Error({.code = ErrorCode::kInvalidProperty,
                 .message = "a lake in a cloud cannot keep a webhook's URL from those who read the lake",
                 .hint = "Write URL 'env:NAME', and set that variable wherever the views are refreshed."});
  }
  lake::Catalog catalog(lake);
  lake::SelectSteps(lake, lake::Graph(catalog), webhook.selectors);
  Json json{{"format", lake::kFormatVersion},
            {"url", webhook.url},
            {"selectors", webhook.selectors},
            {"events", Json::array()},
            {"mostDropped", webhook.rules.most_dropped},
            {"isPercent", webhook.rules.is_percent},
            {"teams", webhook.is_for_teams}};
  for (const AlertEvent event : webhook.rules.events)
    json["events"].push_back(kAlertEventNames.at(static_cast<size_t>(event)));
  const storage::Place file = FilesOfWebhooks(lake).Definition(webhook.name);
  // What was reported, and any pause, may concern another receiver or other events.
  if (!HasContent(file, Dump(json))) FilesOfWebhooks(lake).State(webhook.name).Delete();
  IsSecretUrl(webhook.url) ? storage::ReplaceSecret(file, Dump(json)) : file.Replace(Dump(json));
}

bool IsTeamsUrl(std::string_view url) {
  constexpr std::array<std::string_view, 3> kDomains = {".logic.azure.com", ".powerplatform.com",
                                                        ".webhook.office.com"};
  const std::string host = ToLower(HostOfUrl(url).substr(0, HostOfUrl(url).find(':')));
  return std::ranges::any_of(kDomains, [&](std::string_view domain) { return host.ends_with(domain); });
}

std::string WithoutSecret(std::string_view url) {
  if (!IsSecretUrl(url)) return std::string(url);
  return fmt::format("{}://{}/...", url.substr(0, url.find("://")), HostOfUrl(url));
}

}  // namespace mlv::notify
