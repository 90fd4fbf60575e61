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

// These are only declared, since most of the program needs a lake, and little of it needs their headers.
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
  /// Is told of every run on the lake. May be null.
  std::shared_ptr<RunWatcher> watcher;
  /// Attachments that take precedence over the stored ones.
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
  std::string location() const { return root_.path(); }
  const storage::Place& root() const { return root_; }
  /// The base lake, from which a development lake reads the objects that it lacks. It is never written to.
  const std::optional<storage::Place>& base() const { return base_; }
  /// Sets the base lake for the programs that open this lake from now on. An empty location removes it.
  void StoreBase(const std::string& location) const;
  const std::vector<Attachment>& given_attachments() const { return attachments_; }
  /// Opens another lake, which shares this lake's DuckDB database and lifetime. One folder always gives the same
  /// object.
  Lake& Neighbour(const storage::Place& root);
  /// The name in the lake's settings, or else the folder's name without a ".Lakehouse" suffix.
  const std::string& name() const;
  /// The lake's settings, which are read at the first call and then cached.
  const LakeSettings& settings() const;
  /// Whether new views that are large get deletion vectors, which the stored settings may forbid.
  bool AllowsAutomaticVectors() const;
  /// Adds another name by which queries may refer to this lake. Views that are defined from now on store it.
  void AddAlias(std::string alias);
  /// The last alias that was added, or else the lake's own name.
  std::string alias() const;
  bool IsCalled(std::string_view text) const;
  const std::shared_ptr<RunWatcher>& watcher() const { return watcher_; }
  duck::Database& database() { return *database_; }
  /// The embedded engine, which also writes the lake's own tables.
  engine::Engine& engine() { return *engine_; }
  engine::Engine& engine(EngineKind kind, const plan::Settings& settings);
  engine::spark::Cluster& spark() { return *spark_; }

  /// Throws kLakeNotFound unless the folder has a lake's layout. For commands that would otherwise show an empty lake.
  void RequireExists() const;

  /// Resolves a name of one to four parts to an object of this lake. Throws kInvalidName for a bad name,
  /// kViewIsReadOnly for a name in an attached lake, and kLakeNotFound for one in an unknown lake.
  ObjectName ResolveName(std::span<const std::string> parts, std::string_view default_schema = kDefaultSchema) const;
  /// Resolves the name of a schema, which has one to three parts.
  std::string ResolveSchema(std::span<const std::string> parts) const;
  /// Parses a name from a command line, which may be in an attached lake. Backticks may quote a part.
  ObjectName ParseName(std::string_view text) const;
  /// Throws kLakeNotFound for the name of a lake that is not attached.
  [[noreturn]] void RefuseOtherLake(const std::string& other) const;

  /// Returns the newest version of the Delta table in a folder, or null if there is none. It always checks the log, but
  /// reads only the commits since the last call.
  delta::SnapshotPtr ReadLatest(const storage::Place& table);

  /// Returns the snapshot from which a table's change was last read, or null. In a process that refreshes again and
  /// again, the next change starts a commit or two later, so the log need not be listed and replayed for it.
  delta::SnapshotPtr RecallStartOfChange(const storage::Place& table) const;
  void RememberStartOfChange(const delta::SnapshotPtr& snapshot);

 private:
  struct State;

  /// Opens a neighbour of `host`.
  Lake(storage::Place root, Lake& host);
  /// Resolves `lake` or `workspace.lake` from a command line to a label, which is empty for this lake.
  std::string ParseLake(std::span<const std::string> parts) const;

  storage::Place root_;
  std::optional<storage::Place> base_;
  std::shared_ptr<RunWatcher> watcher_;
  std::vector<Attachment> attachments_;
  std::shared_ptr<duck::Database> database_;
  std::shared_ptr<engine::Engine> engine_;
  std::shared_ptr<engine::spark::Cluster> spark_;
  /// The lake that owns all neighbours: this one, unless it is a neighbour itself.
  Lake* host_ = this;
  /// Everything that changes after construction, with its mutex.
  std::unique_ptr<State> state_;
};

/// Throws kViewIsReadOnly for a statement that cannot be applied to an object of the attached lake `label`.
[[noreturn]] void ThrowInOtherLake(const std::string& label);

/// Splits a name from a command line at the dots outside backticks.
std::vector<std::string> SplitName(std::string_view text);

}  // namespace mlv::lake
