#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lake/lake.h"
#include "project/config.h"

namespace mlv::project {

/// What the command line says.
struct Choice {
  std::optional<std::string> lake;
  std::optional<std::string> target;
  Variables variables;
};

/// A lake, and what a project means there.
struct Target {
  /// Empty for a lake that is no target's.
  std::string name;
  std::string lake;
  /// The lake from which a development target reads what it has not built itself.
  std::string base_lake;
  std::string lakehouse;
  std::string open_lineage;
  Variables variables;
  std::vector<lake::Attachment> attachments;
};

/// The first of --lake, --target, MLV_LAKE, MLV_TARGET, the default target, the key `lake` and ./lake decides. A lake
/// that is a target's chooses that target. Throws kUsage.
Target ChooseTarget(const std::optional<Config>& config, const Choice& choice);

/// Chooses by the nearest mlv.toml, for a command that needs no project. A lake that is named stands alone if it is
/// no target's, or if that file is faulty.
Target FindTarget(const Choice& choice);

/// Leaves out the lakes, whose locations may need variables that are not set. Attachments have only names.
Target ChooseTargetWithoutLake(const Config& config, const Choice& choice);

std::unique_ptr<lake::Lake> OpenLake(const Target& target, const duck::DatabaseOptions& database);

}  // namespace mlv::project
