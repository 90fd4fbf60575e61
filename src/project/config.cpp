#include "project/config.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <toml++/toml.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "base/text_file.h"
#include "lake/lake.h"
#include "schedule/timetable.h"
#include "sql/parser.h"

namespace mlv::project {
namespace {

[[noreturn]] void RefuseConfig(const toml::source_region& place, std::string_view cause, std::string hint = {}) {
  throw Error(
      {.code = ErrorCode::kInvalidFile,
       .message = fmt::format("{}, line {}: {}", place.path ? *place.path : kConfigFile, place.begin.line, cause),
       .hint = std::move(hint)});
}

/// A TOML table that refuses unknown keys. A misspelled key would otherwise select a default, such as the wrong lake.
class Section {
 public:
  Section(const toml::node& node, const std::vector<std::string>& keys) : table_(TableOf(node)) {
    for (const auto& [key, value] : table_) {
      if (std::ranges::count(keys, key.str()) > 0) continue;
      const std::string near = SuggestNames(key.str(), keys);
      RefuseConfig(key.source(), fmt::format("there is no key {} here", Quote(key.str())),
                   near.empty() ? fmt::format("The keys are {}.", fmt::join(keys, ", ")) : near);
    }
  }

  std::string Text(std::string_view key) const {
    const toml::node* node = table_.get(key);
    return node != nullptr ? TextOf(*node, key) : "";
  }

  std::string RequireText(std::string_view key) const {
    if (!table_.contains(key)) RefuseConfig(table_.source(), fmt::format("{} is missing", Quote(key)));
    return Text(key);
  }

  bool Switch(std::string_view key, bool otherwise) const {
    const toml::node* node = table_.get(key);
    if (node != nullptr && !node->is_boolean()) RefuseConfig(node->source(), Quote(key) + " must be true or false");
    return node != nullptr ? node->value_or(otherwise) : otherwise;
  }

  std::vector<std::string> Texts(std::string_view key) const {
    const toml::node* node = table_.get(key);
    return node != nullptr ? TextsOf(*node, key) : std::vector<std::string>();
  }

  /// Calls `read` with each key and value of the table under `key`.
  template <typename Read>
  void ForEach(std::string_view key, const Read& read) const {
    if (!table_.contains(key)) return;
    for (const auto& [name, value] : TableOf(*table_.get(key))) read(std::string(name.str()), value);
  }

  const toml::source_region& PlaceOf(std::string_view key) const {
    return table_.contains(key) ? table_.get(key)->source() : table_.source();
  }

  static std::vector<std::string> TextsOf(const toml::node& node, std::string_view key) {
    if (!node.is_array()) return {TextOf(node, key)};
    std::vector<std::string> texts;
    for (const toml::node& item : *node.as_array()) texts.push_back(TextOf(item, key));
    return texts;
  }

 private:
  static const toml::table& TableOf(const toml::node& node) {
    if (!node.is_table()) RefuseConfig(node.source(), "this must be a table of keys and values");
    return *node.as_table();
  }

  static std::string TextOf(const toml::node& node, std::string_view key) {
    std::string text = node.value_or(std::string());
    if (text.empty()) RefuseConfig(node.source(), Quote(key) + " must be some text in quotes");
    return text;
  }

  const toml::table& table_;
};

std::string TextOfVariable(const toml::node& value) {
  if (const auto* text = value.as_string()) return text->get();
  if (const auto* number = value.as_integer()) return std::to_string(number->get());
  if (const auto* truth = value.as_boolean()) return truth->get() ? "true" : "false";
  RefuseConfig(value.source(), "a variable is text, a whole number, true or false",
               "Put a fraction or a date in quotes, so that it reaches the SQL as you wrote it.");
}

LakeConfig ReadLakeKeys(const std::string& name, const toml::node& node) {
  if (node.is_string()) return {.location = Section::TextsOf(node, name).front()};
  const Section section(node, {"location", "writable"});
  return {.location = section.RequireText("location"), .is_writable = section.Switch("writable", false)};
}

std::string NameOfAttachment(const std::string& key, const toml::node& node) {
  try {
    return lake::FoldLakeName(lake::SplitName(key));
  } catch (const Error& error) {
    RefuseConfig(node.source(), error.message(), error.details().hint);
  }
}

TargetConfig ReadTargetKeys(const Section& section) {
  TargetConfig target{.lake = section.Text("lake"),
                      .reads_from = section.Text("reads_from"),
                      .open_lineage = section.Text("openlineage")};
  section.ForEach("variables", [&](const std::string& name, const toml::node& value) {
    target.variables[name] = TextOfVariable(value);
  });
  section.ForEach("lakes", [&](const std::string& name, const toml::node& node) {
    target.lakes[NameOfAttachment(name, node)] = ReadLakeKeys(name, node);
  });
  return target;
}

void RequireTargetName(const Config& config, const std::string& name, const toml::source_region& place) {
  if (name.empty() || config.targets.contains(name)) return;
  RefuseConfig(place, "there is no target " + Quote(name), fmt::format("Declare it as [targets.{}].", name));
}

void ReadTargets(const Section& top, Config& config) {
  const std::vector<std::string> keys{"lake", "reads_from", "openlineage", "variables", "lakes"};
  top.ForEach("targets", [&](const std::string& name, const toml::node& node) {
    const Section section(node, keys);
    section.RequireText("lake");
    config.targets[name] = ReadTargetKeys(section);
  });
  top.ForEach("targets", [&](const std::string& name, const toml::node& node) {
    const std::string& base = config.targets.at(name).reads_from;
    const toml::source_region& place = Section(node, keys).PlaceOf("reads_from");
    RequireTargetName(config, base, place);
    if (!base.empty() && !config.targets.at(base).reads_from.empty())
      RefuseConfig(place, fmt::format("the target {} reads from a target itself", Quote(base)));
  });
  RequireTargetName(config, config.default_target, top.PlaceOf("default_target"));
}

schedule::Schedule ReadScheduleKeys(const std::string& name, const toml::node& node) {
  const Section section(node, {"when", "select", "time_zone", "full", "atomic", "enabled"});
  const std::string when = section.RequireText("when");
  schedule::Schedule schedule{.selectors = section.Texts("select"),
                              .is_full = section.Switch("full", false),
                              .is_atomic = section.Switch("atomic", false),
                              .is_enabled = section.Switch("enabled", true)};
  if (const std::string zone = section.Text("time_zone"); !zone.empty()) schedule.time_zone = zone;
  try {
    schedule.name = lake::FoldNamePart(name);
    schedule.trigger = sql::ParseTrigger(when);
    CheckTimetable(schedule);
  } catch (const Error& error) {
    RefuseConfig(node.source(), error.message(), error.details().hint);
  }
  return schedule;
}

}  // namespace

Config ReadConfigFile(const std::filesystem::path& file) {
  toml::table document;
  try {
    document = toml::parse(ReadTextFile(file.string(), file.string()), file.string());
  } catch (const toml::parse_error& error) {
    RefuseConfig(error.source(), error.description());
  }
  const Section top(document, {"name", "lakehouse", "schema", "lake", "default_target", "openlineage", "variables",
                               "targets", "areas", "schedules", "lakes", "settings"});
  Config config{.folder = file.parent_path(),
                .name = top.Text("name"),
                .lakehouse = top.Text("lakehouse"),
                .common = ReadTargetKeys(top),
                .default_target = top.Text("default_target")};
  if (const std::string schema = top.Text("schema"); !schema.empty()) config.schema = lake::FoldNamePart(schema);
  // The folder's name would be a poor default, since it differs from one checkout to the next.
  if (config.name.empty()) config.name = "default";
  ReadTargets(top, config);
  top.ForEach("settings",
              [&](const std::string& key, const toml::node& value) { config.settings[key] = TextOfVariable(value); });
  top.ForEach("areas", [&](const std::string& name, const toml::node& node) {
    config.areas[name] = Section::TextsOf(node, name);
  });
  top.ForEach("schedules", [&](const std::string& name, const toml::node& node) {
    config.schedules.push_back(ReadScheduleKeys(name, node));
  });
  return config;
}

std::optional<Config> FindConfig() {
  std::error_code ignored;
  for (auto folder = std::filesystem::current_path(ignored); !folder.empty(); folder = folder.parent_path()) {
    if (std::filesystem::is_regular_file(folder / kConfigFile, ignored)) return ReadConfigFile(folder / kConfigFile);
    if (folder == folder.root_path()) break;
  }
  return std::nullopt;
}

Config RequireConfig() {
  if (std::optional<Config> config = FindConfig()) return std::move(*config);
  throw Error({.code = ErrorCode::kInvalidProject,
               .message = fmt::format("there is no {} in this folder or above it", kConfigFile),
               .hint = "`mlv init` starts a project, and `mlv import` makes one of notebooks, a lake or dbt models."});
}

}  // namespace mlv::project
