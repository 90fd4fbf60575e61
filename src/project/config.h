#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schedule/schedule.h"

// The file mlv.toml.
namespace mlv::project {

inline constexpr const char* kConfigFile = "mlv.toml";

using Variables = std::map<std::string, std::string>;

struct LakeConfig {
  std::string location;
  bool is_writable = false;
};

/// Its texts may still hold `${name}`.
struct TargetConfig {
  std::string lake;
  /// The name of another target.
  std::string reads_from;
  std::string open_lineage;
  Variables variables;
  /// Those to attach, by name.
  std::map<std::string, LakeConfig> lakes;
};

struct Config {
  /// Absolute.
  std::filesystem::path folder;
  /// Marks the views that the project has applied, so that it removes no others.
  std::string name;
  /// What three-part names call the lake, in every target.
  std::string lakehouse;
  /// The schema of a name that has one part, unless its file says USE.
  std::string schema{lake::kDefaultSchema};
  /// What every file starts with, as if by SET.
  Variables settings;
  /// The keys outside any target. Targets inherit all but the lake.
  TargetConfig common;
  std::map<std::string, TargetConfig> targets;
  std::string default_target;
  /// Selectors, by the name of a subject area.
  std::map<std::string, std::vector<std::string>> areas;
  std::vector<schedule::Schedule> schedules;
};

/// Throws kInvalidFile with the line.
Config ReadConfigFile(const std::filesystem::path& file);
/// The nearest one in the working folder or above it. Throws kInvalidFile with the line.
std::optional<Config> FindConfig();
/// Throws kInvalidProject if there is none.
Config RequireConfig();

}  // namespace mlv::project
