#pragma once

#include <string>
#include <vector>

#include "base/alert_rules.h"
#include "lake/fwd.h"
#include "lake/named_files.h"

// The receivers of alerts. Webhooks are stored in the lake, so that every run notifies them, whoever starts it.
namespace mlv::notify {

struct Webhook {
  std::string name;
  /// The URL itself, or "env:NAME" to take it from a variable, since the URL of a chat's webhook is also its password.
  std::string url;
  /// The steps to alert about, as lake::SelectSteps takes them. An empty list selects all.
  std::vector<std::string> selectors;
  AlertRules rules;
  bool is_for_teams = false;
};

inline lake::NamedFiles FilesOfWebhooks(const lake::Lake& lake) { return {lake, "webhooks"}; }

/// Throws kInvalidFile if the webhook's file is missing or damaged.
Webhook ReadWebhook(const lake::Lake& lake, const std::string& name);
/// Stores a webhook, replacing any of the same name. A file that contains the URL itself is readable only by its owner.
/// Throws kInvalidProperty or kSelectedNotFound.
void StoreWebhook(lake::Lake& lake, const Webhook& webhook);

bool IsTeamsUrl(std::string_view url);
/// Returns a form of the URL that is safe to show: its scheme and host, or the name of its variable.
std::string WithoutSecret(std::string_view url);

}  // namespace mlv::notify
