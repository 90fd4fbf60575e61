#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schedule/schedule.h"

// Reads a project's configuration file, mlv.toml.
namespace mlv::project {

inline constexpr const char* kConfigFile = "mlv.toml";

using Variables = std::map<std::string, std::string>;

struct LakeConfig {
  std::string location;
  bool is_writable = false;
};

/// The keys of one target. Variables such as `${name}` in its strings are not yet expanded.
struct TargetConfig {
  std::string lake;
  /// For a development target, the name of its base target.
  std::string reads_from;
  std::string open_lineage;
  Variables variables;
  /// The lakes to attach, by name.
  std::map<std::string, LakeConfig> lakes;
};

struct Config {
  /// The absolute path of the project's folder.
  std::filesystem::path folder;
  /// The project's name. Applied views are marked with it, so that a project removes only its own views.
  std::string name;
  /// The name by which three-part names refer to the lake, in every target.
  std::string lakehouse;
  /// The schema for one-part names, unless their file says USE.
  std::string schema{lake::kDefaultSchema};
  /// The settings with which every file starts, as if by SET.
  Variables settings;
  /// The top-level keys. Targets inherit all of them except `lake`.
  TargetConfig common;
  std::map<std::string, TargetConfig> targets;
  std::string default_target;
  /// The selectors of each subject area, by the area's name.
  std::map<std::string, std::vector<std::string>> areas;
  std::vector<schedule::Schedule> schedules;
};

/// Throws kInvalidFile, with the line number, if the file is faulty.
Config ReadConfigFile(const std::filesystem::path& file);
/// Reads the nearest mlv.toml in the working folder or above it, if there is one. Throws as ReadConfigFile does.
std::optional<Config> FindConfig();
/// Like FindConfig, but throws kInvalidProject if there is no mlv.toml.
Config RequireConfig();

}  // namespace mlv::project
