#pragma once

#include <functional>
#include <set>
#include <string>
#include <vector>

#include "engine/fwd.h"
#include "engine/sources.h"
#include "incremental/change.h"
#include "lake/record.h"
#include "write/row_edit.h"
#include "write/staged_commit.h"

// Side state is the rows that a view keeps beside its own, as Parquet files in hidden folders. Files are only ever
// added and deleted, and they have no log. The view's record names them, so they change with the commit that changes
// the view.
namespace mlv::state {

enum class Durability : uint8_t {
  kCache,  // The state can be computed again, so its loss only costs time.
  kData,   // The state may be the only copy of some rows, so in doubt it is kept.
};

/// How one kind of side state is stored.
struct Kind {
  /// The hidden folder of the view that holds the files.
  const char* folder = "";
  Durability durability = Durability::kCache;
  /// Whether the last column is a signed weight, so that a later file can take back the rows of an earlier one.
  bool has_weights = false;
  /// Whether the record keeps each file's statistics. Those hold values of rows, and records outlive the files.
  bool keeps_bounds = false;
  /// A limit for the size of files, for kinds whose files are rewritten to remove rows. Null for the default.
  const char* target_file_size = nullptr;
};

inline constexpr Kind kPartialAggregates{.folder = "_mlv_state", .keeps_bounds = true};
inline constexpr Kind kRejectedRows{.folder = "_mlv_rejects", .has_weights = true};
inline constexpr Kind kIngestedRows{
    .folder = "_mlv_taken", .durability = Durability::kData, .target_file_size = "32mb"};
inline constexpr Kind kKeptRows{.folder = "_mlv_history", .durability = Durability::kData};

using Files = std::vector<lake::StateFile>;
/// Takes ownership of a new file, and deletes it unless a commit comes to name it.
using FileOwner = std::function<void(storage::Place)>;

/// Reads and writes one kind of side state. The view's record says which files belong to it.
class Store {
 public:
  /// The store can also read files that were written with fewer columns or narrower types than `schema`. `label` tells
  /// the stores of one view apart in its plan.
  Store(lake::Lake& lake, storage::Place folder, const Kind& kind, Schema schema, const std::string& label = {});

  /// Writes rows, which have the store's columns by position, to new files.
  Files Append(const engine::Query& rows, engine::Engine& engine, const FileOwner& owner) const;

  plan::TablePtr Read(const Files& files, engine::RowAddress address = engine::RowAddress::kOmit) const;
  /// Reads the files of a kind with weights, and nets them so that rows which came and went cancel.
  incremental::Change ReadNet(const Files& files) const;

  /// Marks rows as deleted with deletion vectors. `rows` has their addresses in what Read gives for the same files.
  Files Remove(Files files, const write::RowAddresses& rows, const FileOwner& owner) const;

  /// Merges the small files once they are many, and rewrites any whose rows are mostly deleted. Returns the files that
  /// then hold the same rows.
  Files Merge(Files files, engine::Engine& engine, const FileOwner& owner) const;

 private:
  storage::Place folder_;
  Kind kind_;
  std::vector<std::string> name_;
  /// The snapshot of an empty table that is never committed. It gives the files their schema.
  delta::SnapshotPtr snapshot_;
};

/// Owns the new side files of a view, and deletes them again unless they are handed over to a commit.
class NewFiles {
 public:
  explicit NewFiles(storage::Place view) : view_(std::move(view)) {}
  ~NewFiles();
  NewFiles(const NewFiles&) = delete;
  NewFiles& operator=(const NewFiles&) = delete;

  FileOwner owner() {
    return [this](storage::Place file) { files_.push_back(std::move(file)); };
  }
  /// Deletes the owned files whose names are not in `names`.
  void KeepOnly(const std::set<std::string>& names);
  void HandOver(write::StagedCommit& commit);

 private:
  storage::Place view_;
  std::vector<storage::Place> files_;
};

inline storage::Place FolderOf(const storage::Place& view, const Kind& kind) { return view.Child(kind.folder); }
inline FileOwner OwnedBy(write::StagedCommit& commit) {
  return [&commit](storage::Place file) { commit.Own(std::move(file)); };
}

/// Returns the names of the files, and of the files of their deletion vectors.
std::set<std::string> NamesOf(const Files& files);
/// Whether each file is in the folder, with its recorded size and its deletion vector.
bool AreIntact(const storage::Place& folder, const Files& files);

}  // namespace mlv::state
