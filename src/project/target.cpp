#include "project/target.h"

#include <fmt/format.h>

#include <cstdlib>

#include "base/environment.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/lake.h"
#include "notify/open_lineage.h"
#include "project/variables.h"
#include "storage/remote/url.h"

namespace mlv::project {
namespace {

constexpr auto kDefaultLake = "lake";

/// Reads the variable that overrides the OpenLineage destination. An empty value counts as set, and turns events off.
std::optional<std::string> OpenLineageOfEnvironment() {
  const char* value = std::getenv(notify::kOpenLineageVariable);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::optional<std::string> LakeChosen(const Choice& choice) {
  // An empty option is most likely an unset variable in a script, and must not fall back on another lake.
  if (choice.lake == "" || choice.target == "")
    throw Error(ErrorCode::kUsage, choice.lake == "" ? "--lake is empty" : "--target is empty");
  return choice.lake || choice.target ? choice.lake : FromEnvironment("MLV_LAKE");
}

using storage::IsUrl;

bool IsSameLake(const std::string& left, const std::string& right) {
  std::error_code ignored;
  const auto resolve = [&](const std::string& path) {
    return std::filesystem::weakly_canonical(std::filesystem::absolute(path, ignored), ignored) / "";
  };
  if (IsUrl(left) || IsUrl(right)) return storage::Place::Parse(left) == storage::Place::Parse(right);
  return resolve(left) == resolve(right);
}

Variables VariablesOf(const Config& config, const TargetConfig& target, Variables given) {
  given.insert(target.variables.begin(), target.variables.end());
  given.insert(config.common.variables.begin(), config.common.variables.end());
  return given;
}

std::string Locate(const Config& config, const std::string& text, const Variables& variables) {
  const std::string location = ExpandText(text, variables);
  if (location.empty() != text.empty())
    throw Error(ErrorCode::kInvalidProject, fmt::format("{} in {} is empty", text, kConfigFile));
  return location.empty() || IsUrl(location) ? location : (config.folder / location).lexically_normal().string();
}

/// The sections of mlv.toml whose `lakes` a target attaches. If several have one name, the first wins.
std::vector<const TargetConfig*> KeysWithLakes(const Config& config, const TargetConfig& keys) {
  if (keys.reads_from.empty()) return {&keys, &config.common};
  return {&keys, &config.targets.at(keys.reads_from), &config.common};
}

std::vector<lake::Attachment> AttachmentsOfTarget(const Config& config, const TargetConfig& keys,
                                                  const Choice& choice) {
  std::vector<lake::Attachment> attachments;
  Variables variables = VariablesOf(config, keys, choice.variables);
  for (const TargetConfig* source : KeysWithLakes(config, keys)) {
    // A location that a development target inherits is expanded with the base target's variables.
    if (source != &config.common) variables = VariablesOf(config, *source, choice.variables);
    for (const auto& [name, entry] : source->lakes) {
      if (lake::FindAttachment(attachments, name) != nullptr) continue;
      const std::string location = storage::Place::Parse(Locate(config, entry.location, variables)).path();
      attachments.push_back({name, location, entry.is_writable && keys.reads_from.empty()});
    }
  }
  return attachments;
}

Target MakeTarget(const Config& config, const std::string& name, const Choice& choice) {
  const TargetConfig& keys = name.empty() ? config.common : config.targets.at(name);
  Target target{.name = name, .lakehouse = config.lakehouse, .variables = VariablesOf(config, keys, choice.variables)};
  target.lake = LakeChosen(choice).value_or("");
  if (target.lake.empty()) target.lake = keys.lake.empty() ? kDefaultLake : Locate(config, keys.lake, target.variables);
  const std::string& open_lineage = keys.open_lineage.empty() ? config.common.open_lineage : keys.open_lineage;
  const std::optional<std::string> overridden = OpenLineageOfEnvironment();
  target.open_lineage = overridden ? *overridden : Locate(config, open_lineage, target.variables);
  target.attachments = AttachmentsOfTarget(config, keys, choice);
  if (keys.reads_from.empty()) return target;
  const TargetConfig& base = config.targets.at(keys.reads_from);
  target.base_lake = Locate(config, base.lake, VariablesOf(config, base, choice.variables));
  if (IsSameLake(target.lake, target.base_lake)) {
    throw Error(ErrorCode::kInvalidProject,
                fmt::format("the target {} would write to the lake of {}, which it reads from", Quote(name),
                            Quote(keys.reads_from)));
  }
  return target;
}

std::string TargetOfLake(const Config& config, const std::string& lake, const Choice& choice) {
  for (const auto& [name, keys] : config.targets) {
    try {
      if (IsSameLake(Locate(config, keys.lake, VariablesOf(config, keys, choice.variables)), lake)) return name;
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a target whose variables are unset is not the one meant
    }
  }
  return "";
}

// A user who has set MLV_TARGET to a development target relies on not writing to its base lake.
void RefuseBaseInEnvironment(const Config& config, const std::string& target_of_lake) {
  const auto named = config.targets.find(FromEnvironment("MLV_TARGET").value_or(""));
  if (named == config.targets.end() || target_of_lake.empty() || named->second.reads_from != target_of_lake) return;
  throw Error({.code = ErrorCode::kUsage,
               .message = fmt::format("MLV_TARGET is {}, but MLV_LAKE is the lake of {}, which it only reads from",
                                      Quote(named->first), Quote(target_of_lake)),
               .hint = "Unset one of them, or choose with --target."});
}

std::string NameOfTarget(const Config& config, const Choice& choice) {
  if (const auto lake = LakeChosen(choice); lake && !choice.target) {
    std::string name = TargetOfLake(config, *lake, choice);
    if (!choice.lake) RefuseBaseInEnvironment(config, name);
    return name;
  }
  std::string name = choice.target.value_or(FromEnvironment("MLV_TARGET").value_or(config.default_target));
  std::vector<std::string> names;
  names.reserve(config.targets.size());
  for (const auto& [known, keys] : config.targets) names.push_back(known);
  if (name.empty() && config.common.lake.empty() && names.size() == 1) return names[0];
  if (config.targets.contains(name) || (name.empty() && (names.empty() || !config.common.lake.empty()))) return name;
  throw Error({.code = ErrorCode::kUsage,
               .message = name.empty() ? fmt::format("{} has several targets, and no default_target", kConfigFile)
                                       : fmt::format("{} has no target {}", kConfigFile, Quote(name)),
               .hint = names.empty() ? "" : fmt::format("--target takes {}.", QuoteAll(names))});
}

}  // namespace

Target FindTarget(const Choice& choice) {
  const std::optional<std::string> lake = LakeChosen(choice);
  if (!lake || choice.target) return ChooseTarget(FindConfig(), choice);
  try {
    const std::optional<Config> config = FindConfig();
    if (config && !TargetOfLake(*config, *lake, choice).empty()) return ChooseTarget(config, choice);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kUsage) throw;
  }
  return ChooseTarget(std::nullopt, choice);
}

Target ChooseTarget(const std::optional<Config>& config, const Choice& choice) {
  if (config) return MakeTarget(*config, NameOfTarget(*config, choice), choice);
  if (choice.target) throw Error(ErrorCode::kUsage, fmt::format("--target needs a {}, and there is none", kConfigFile));
  return {.lake = LakeChosen(choice).value_or(kDefaultLake),
          .open_lineage = OpenLineageOfEnvironment().value_or(""),
          .variables = choice.variables};
}

Target ChooseTargetWithoutLake(const Config& config, const Choice& choice) {
  const std::string name = NameOfTarget(config, choice);
  const TargetConfig& keys = name.empty() ? config.common : config.targets.at(name);
  Target target{.name = name, .lakehouse = config.lakehouse, .variables = VariablesOf(config, keys, choice.variables)};
  for (const TargetConfig* source : KeysWithLakes(config, keys)) {
    for (const auto& [attached, entry] : source->lakes) target.attachments.push_back({.name = attached});
  }
  return target;
}

std::unique_ptr<lake::Lake> OpenLake(const Target& target, const duck::DatabaseOptions& database) {
  auto lake =
      std::make_unique<lake::Lake>(lake::LakeOptions{.location = target.lake,
                                                     .database = database,
                                                     .base_location = target.base_lake,
                                                     .watcher = notify::MakeOpenLineageWatcher(target.open_lineage),
                                                     .attachments = target.attachments});
  if (!target.lakehouse.empty()) lake->AddAlias(target.lakehouse);
  return lake;
}

}  // namespace mlv::project
