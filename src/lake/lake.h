#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "delta/snapshot.h"
#include "duck/options.h"
#include "lake/attachment.h"
#include "lake/engines.h"
#include "lake/object_name.h"
#include "storage/place.h"

// Most of the program needs a lake, and little of it needs these.
namespace mlv::duck {
class Database;
}
namespace mlv::engine {
class Engine;
namespace spark {
class Cluster;
}
}  // namespace mlv::engine
namespace mlv::plan {
struct Settings;
}

namespace mlv::lake {

class RunWatcher;
struct LakeSettings;

struct LakeOptions {
  /// A folder's path or URL.
  std::string location;
  duck::DatabaseOptions database;
  /// If set, this replaces the stored base lake; see Lake::base.
  std::string base_location;
  /// May be null.
  std::shared_ptr<RunWatcher> watcher;
  /// These take precedence over the stored attachments.
  std::vector<Attachment> attachments;
};

/// A folder of schemas and their Delta tables, and the means to compute on it. It keeps no state that the folder does
/// not, so other processes may use the folder at the same time. Safe to share between threads.
class Lake {
 public:
  /// Reads and creates nothing: the first write creates the folder.
  explicit Lake(const LakeOptions& options);
  ~Lake();
  Lake(const Lake&) = delete;
  Lake& operator=(const Lake&) = delete;

  /// The absolute path or URL.
  std::string location() const;
  const storage::Place& root() const;
  /// A development lake reads the objects that it lacks from this lake, and never writes there.
  const std::optional<storage::Place>& base() const;
  /// Sets the base lake for the programs that open this lake from now on. An empty location removes it.
  void StoreBase(const std::string& location) const;
  const std::vector<Attachment>& given_attachments() const;
  /// Another lake that computes on this one's database, and lives as long. One folder always gives the same.
  Lake& Neighbour(const storage::Place& root);
  /// The stored setting, else the folder's name less a ".Lakehouse" suffix.
  const std::string& name() const;
  /// As they were when this was first called.
  const LakeSettings& settings() const;
  /// Whether new views that are large get deletion vectors, which the stored settings may forbid.
  bool AllowsAutomaticVectors() const;
  /// Lets names call it this too, from now on and in the views that are defined from now on.
  void AddAlias(std::string alias);
  /// The last such name, or else its own.
  std::string alias() const;
  bool IsCalled(std::string_view text) const;
  const std::shared_ptr<RunWatcher>& watcher() const;
  duck::Database& database();
  /// The embedded one, which also keeps the lake's own tables.
  engine::Engine& engine();
  engine::Engine& engine(EngineKind kind, const plan::Settings& settings);
  engine::spark::Cluster& spark();

  /// Throws kLakeNotFound unless the folder has a lake's layout. For commands that would otherwise show an empty lake.
  void RequireExists() const;

  /// The object of this lake that a name of one to four parts means. Throws kInvalidName; and for another lake's name,
  /// kViewIsReadOnly if that is attached and otherwise kLakeNotFound.
  ObjectName ResolveName(std::span<const std::string> parts, std::string_view default_schema = kDefaultSchema) const;
  /// Resolves the name of a schema, which has one to three parts.
  std::string ResolveSchema(std::span<const std::string> parts) const;
  /// As ResolveName, for a name on a command line, which may be in an attached lake. Backticks may quote a part.
  ObjectName ParseName(std::string_view text) const;
  /// The label of the lake that `lake` or `workspace.lake` means there; empty for this one. See AttachedLakes.
  std::string ParseLake(std::span<const std::string> parts) const;
  /// Throws kLakeNotFound.
  [[noreturn]] void RefuseOtherLake(const std::string& other) const;

  /// The newest version of the Delta table in a folder; null if there is none. It always looks at the log, but reads
  /// only what is new since the last call.
  delta::SnapshotPtr ReadLatest(const storage::Place& table);

  /// The version from which a table's change was last read, or null. In a process that refreshes again and again, the
  /// next change starts a commit or two later, so the log need not be listed and replayed for it.
  delta::SnapshotPtr RecallStartOfChange(const storage::Place& table) const;
  void RememberStartOfChange(const delta::SnapshotPtr& snapshot);

 private:
  struct State;
  explicit Lake(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

/// Throws kViewIsReadOnly for what only a lake's own commands can do to a name in it.
[[noreturn]] void ThrowInOtherLake(const std::string& label);

/// The parts of a name on a command line.
std::vector<std::string> SplitName(std::string_view text);

}  // namespace mlv::lake
