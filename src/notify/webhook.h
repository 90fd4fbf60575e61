#pragma once

#include <string>
#include <vector>

#include "base/alert_rules.h"
#include "lake/lake.h"
#include "lake/named_files.h"

// Where alerts go. Webhooks are stored in the lake, so that every run tells them, whoever starts it.
namespace mlv::notify {

struct Webhook {
  std::string name;
  /// Or "env:NAME", since the URL of a chat's webhook is its password.
  std::string url;
  /// See lake::SelectSteps. None means all.
  std::vector<std::string> selectors;
  AlertRules rules;
  bool is_for_teams = false;
};

inline lake::NamedFiles FilesOfWebhooks(const lake::Lake& lake) { return {lake, "webhooks"}; }

/// Throws kInvalidFile if it is missing or damaged.
Webhook ReadWebhook(const lake::Lake& lake, const std::string& name);
/// Replaces any of that name. Only its owner can read the file of one that holds its URL. Throws kInvalidProperty or
/// kSelectedNotFound.
void StoreWebhook(lake::Lake& lake, const Webhook& webhook);

bool IsTeamsUrl(std::string_view url);
/// The scheme and the host, or the name of the variable.
std::string WithoutSecret(std::string_view url);

}  // namespace mlv::notify
