#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "duck/options.h"
#include "lake/attachment.h"
#include "lake/fwd.h"
#include "project/config.h"

namespace mlv::project {

/// The options --lake, --target and --var of the command line.
struct Choice {
  std::optional<std::string> lake;
  std::optional<std::string> target;
  Variables variables;
};

/// The lake that a command works on, with the project's variables and attachments for that lake.
struct Target {
  /// The target's name in mlv.toml. Empty if the lake belongs to no target.
  std::string name;
  std::string lake;
  /// The lake from which a development target reads what it has not built itself.
  std::string base_lake;
  std::string lakehouse;
  std::string open_lineage;
  Variables variables;
  std::vector<lake::Attachment> attachments;
};

/// Chooses by the first of these that is set: --lake, --target, MLV_LAKE, MLV_TARGET, the default target, the key
/// `lake`, and ./lake. Naming a target's lake chooses that target. Throws kUsage.
Target ChooseTarget(const std::optional<Config>& config, const Choice& choice);

/// Like ChooseTarget with the nearest mlv.toml, for commands that need no project. If a lake is named that belongs to
/// no target, or if a lake is named and mlv.toml is faulty, the file is ignored.
Target FindTarget(const Choice& choice);

/// Like ChooseTarget, but leaves out all locations, which may need variables that are not set. Attachments have only
/// names.
Target ChooseTargetWithoutLake(const Config& config, const Choice& choice);

std::unique_ptr<lake::Lake> OpenLake(const Target& target, const duck::DatabaseOptions& database);

}  // namespace mlv::project
