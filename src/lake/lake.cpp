#include "lake/lake.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "delta/log.h"
#include "duck/database.h"
#include "engine/embedded/embedded_engine.h"
#include "engine/engine.h"
#include "engine/spark/spark_engine.h"
#include "lake/layout.h"
#include "lake/settings_file.h"

namespace mlv::lake {
namespace {

std::string NameOfLakeFolder(const storage::Place& root) {
  constexpr std::string_view kSuffix = ".lakehouse";
  std::string name = root.name();
  if (name.size() > kSuffix.size() && ToLower(name).ends_with(kSuffix)) name.resize(name.size() - kSuffix.size());
  return name;
}

storage::Place BaseFile(const storage::Place& root) { return StateFolder(root).Child("base.path"); }

std::optional<storage::Place> FindBase(const storage::Place& root, const std::string& given) {
  const std::string location = given.empty() && IsLake(root) ? BaseFile(root).Read().value_or("") : given;
  return location.empty() ? std::nullopt : std::optional(storage::Place::Parse(Trim(location)));
}

[[noreturn]] void ThrowTooManyParts(std::span<const std::string> parts) {
  throw Error(
      {.code = ErrorCode::kInvalidName,
       .message = fmt::format("the name {} has too many parts", Quote(fmt::format("{}", fmt::join(parts, ".")))),
       .hint = "The longest form is workspace.lake.schema.table."});
}

}  // namespace

/// A cached snapshot. Advancing it checks only its last commit, which misses an earlier commit that another writer has
/// overwritten. So a long-lived process replays each log anew from time to time.
struct KnownSnapshot {
  static constexpr int64_t kTrustedMillis = int64_t{5} * 60 * 1000;

  delta::SnapshotPtr snapshot;
  delta::SnapshotPtr start_of_change;
  Stopwatch since_replay;
};

struct Lake::State {
  std::mutex mutex;
  std::optional<LakeSettings> settings;
  std::vector<std::string> aliases;
  std::map<std::string, KnownSnapshot> snapshots;  // By folder.
  std::vector<std::unique_ptr<Lake>> neighbours;
};

Lake::Lake(const LakeOptions& options)
    : root_(storage::Place::Parse(options.location)),
      base_(FindBase(root_, options.base_location)),
      watcher_(options.watcher),
      attachments_(options.attachments),
      database_(std::make_shared<duck::Database>(options.database)),
      engine_(engine::MakeEmbeddedEngine(*database_)),
      spark_(std::make_shared<engine::spark::Cluster>(StateFolder(root_), *database_, *engine_)),
      state_(std::make_unique<State>()) {}

Lake::Lake(storage::Place root, Lake& host)
    : root_(std::move(root)),
      base_(FindBase(root_, "")),
      database_(host.database_),
      engine_(host.engine_),
      spark_(host.spark_),
      host_(&host),
      state_(std::make_unique<State>()) {}

Lake::~Lake() = default;

void Lake::StoreBase(const std::string& location) const {
  if (BaseFile(root()).Read().value_or("") == location) return;
  location.empty() ? BaseFile(root()).Delete() : BaseFile(root()).Replace(location);
}

Lake& Lake::Neighbour(const storage::Place& root) {
  Lake& host = *host_;
  if (IsSameFolder(root, host.root())) return host;
  const std::scoped_lock lock(host.state_->mutex);
  for (const std::unique_ptr<Lake>& known : host.state_->neighbours) {
    if (IsSameFolder(root, known->root())) return *known;
  }
  std::unique_ptr<Lake> opened(new Lake(root, host));
  return *host.state_->neighbours.emplace_back(std::move(opened));
}

const LakeSettings& Lake::settings() const {
  const std::scoped_lock lock(state_->mutex);
  if (!state_->settings) {
    LakeSettings& read = state_->settings.emplace(ReadLakeSettings(root_));
    if (read.name.empty()) read.name = NameOfLakeFolder(root_);
  }
  return *state_->settings;
}

const std::string& Lake::name() const { return settings().name; }

void Lake::AddAlias(std::string alias) {
  const std::scoped_lock lock(state_->mutex);
  state_->aliases.push_back(std::move(alias));
}

std::string Lake::alias() const {
  const std::string& own = name();
  const std::scoped_lock lock(state_->mutex);
  return state_->aliases.empty() ? own : state_->aliases.back();
}

bool Lake::AllowsAutomaticVectors() const { return ReadLakeSettings(root()).allows_automatic_vectors; }

bool Lake::IsCalled(std::string_view text) const {
  if (EqualsIgnoreCase(text, name()) || EqualsIgnoreCase(text, "spark_catalog")) return true;
  const std::scoped_lock lock(state_->mutex);
  return std::ranges::any_of(state_->aliases, [&](const std::string& alias) { return EqualsIgnoreCase(text, alias); });
}

engine::Engine& Lake::engine(EngineKind kind, const plan::Settings& settings) {
  return kind == EngineKind::kSpark ? spark().EngineFor(settings) : engine();
}

void Lake::RequireExists() const {
  if (IsLake(root())) return;
  throw Error(
      {.code = ErrorCode::kLakeNotFound,
       .message = "there is no lake at " + location(),
       .hint = base() ? "`mlv apply` starts the lake of a development target."
                      : "Name a lake with --lake or MLV_LAKE, or start one here with `mlv load` or CREATE TABLE."});
}

ObjectName Lake::ResolveName(std::span<const std::string> parts, std::string_view default_schema) const {
  if (parts.size() > 4) ThrowTooManyParts(parts);
  if (parts.size() == 1) return {.schema = FoldNamePart(default_schema), .name = FoldNamePart(parts.back())};
  return {.schema = ResolveSchema(parts.first(parts.size() - 1)), .name = FoldNamePart(parts.back())};
}

std::string Lake::ResolveSchema(std::span<const std::string> parts) const {
  if (parts.size() > 3) ThrowTooManyParts(parts);
  if (parts.size() > 1) {
    if (const std::string label = ParseLake(parts.first(parts.size() - 1)); !label.empty()) ThrowInOtherLake(label);
  }
  return FoldNamePart(parts.back());
}

ObjectName Lake::ParseName(std::string_view text) const {
  const std::vector<std::string> parts = SplitName(text);
  if (parts.size() < 3 || parts.size() > 4) return ResolveName(parts);
  const std::string label = ParseLake(std::span(parts).first(parts.size() - 2));
  ObjectName name = ResolveName(std::span(parts).last(2));
  name.lake = label;
  return name;
}

std::string Lake::ParseLake(std::span<const std::string> parts) const {
  const std::vector<Attachment> attachments = ListAttachments(*this);
  for (const std::string& label : {ToLower(fmt::to_string(fmt::join(parts, "."))), ToLower(parts.back())}) {
    if (FindAttachment(attachments, label.substr(0, label.find(':'))) != nullptr) return label;
  }
  if (!IsCalled(parts.back())) RefuseOtherLake(parts.back());
  return {};
}

void Lake::RefuseOtherLake(const std::string& other) const {
  throw Error({.code = ErrorCode::kLakeNotFound,
               .message = fmt::format("this lake is {}, and cannot reach a lake named {}", Quote(name()), Quote(other)),
               .hint = fmt::format("Attach it with ATTACH LAKE {} LOCATION '...'. If this lake is meant, leave that "
                                   "part out, or rename this lake by writing {} to {}.",
                                   QuoteIfNeeded(other), Dump({{"name", other}}), SettingsFile(root()).path())});
}

delta::SnapshotPtr Lake::ReadLatest(const storage::Place& table) {
  KnownSnapshot known;
  {
    const std::scoped_lock lock(state_->mutex);
    const auto found = state_->snapshots.find(table.path());
    if (found != state_->snapshots.end() && found->second.since_replay.ElapsedMillis() < KnownSnapshot::kTrustedMillis)
      known = found->second;
  }
  delta::SnapshotPtr latest = delta::Log(table, database()).Latest(known.snapshot);
  const std::scoped_lock lock(state_->mutex);
  if (latest) {
    known.snapshot = latest;
    state_->snapshots[table.path()] = std::move(known);
  } else {
    state_->snapshots.erase(table.path());
  }
  return latest;
}

delta::SnapshotPtr Lake::RecallStartOfChange(const storage::Place& table) const {
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->snapshots.find(table.path());
  return found == state_->snapshots.end() ? nullptr : found->second.start_of_change;
}

void Lake::RememberStartOfChange(const delta::SnapshotPtr& snapshot) {
  const std::scoped_lock lock(state_->mutex);
  const auto found = state_->snapshots.find(snapshot->location().path());
  if (found != state_->snapshots.end()) found->second.start_of_change = snapshot;
}

void ThrowInOtherLake(const std::string& label) {
  throw Error({.code = ErrorCode::kViewIsReadOnly,
               .message = fmt::format("this cannot be done in the attached lake {}", Quote(label)),
               .hint = "Run it with --lake and that lake's location, which SHOW LAKES gives."});
}

std::vector<std::string> SplitName(std::string_view text) {
  std::vector<std::string> parts(1);
  bool quoted = false;
  for (const char character : text) {
    if (character == '`') {
      quoted = !quoted;
    } else if (character == '.' && !quoted) {
      parts.emplace_back();
    } else {
      parts.back() += character;
    }
  }
  return parts;
}

}  // namespace mlv::lake
