#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/data_type.h"

// The entries of a Delta log, as the Delta protocol defines them. Times are in milliseconds since 1970.
namespace mlv::delta {

using Version = int64_t;
using Properties = std::map<std::string, std::string>;
/// A file's partition values as text, keyed by the physical name of each partition column.
using PartitionValues = std::map<std::string, std::optional<std::string>>;

/// The descriptor of a deletion vector: where the positions of a file's deleted rows are stored.
struct DeletionVector {
  std::string storage_type;  // "u": a file in the table, "p": a file anywhere, "i": inline.
  std::string path_or_inline;
  std::optional<int64_t> offset;
  int64_t size_in_bytes = 0;
  int64_t cardinality = 0;

  bool operator==(const DeletionVector&) const = default;
};

/// An `add` action, which makes a data file part of the table.
struct AddFile {
  /// A URI, usually relative to the table, spelled exactly as in the log. See delta/paths.h.
  std::string path;
  PartitionValues partition_values;
  int64_t size = 0;
  int64_t modification_time = 0;
  bool data_change = true;
  /// The file's statistics as JSON, or "" if it has none.
  std::string stats;
  Properties tags;
  std::optional<DeletionVector> deletion_vector;
  /// With row tracking: the id of the file's first row, and the version that added the file.
  std::optional<int64_t> base_row_id;
  std::optional<Version> row_commit_version;
  /// The name of the clustering implementation that wrote the file, if any. No other may rearrange the file.
  std::string clustering_provider;
};

/// A `remove` action, which takes a data file out of the table.
struct RemoveFile {
  std::string path;
  int64_t deletion_timestamp = 0;
  bool data_change = true;
  /// Older writers omit the partition values and the size.
  std::optional<PartitionValues> partition_values;
  std::optional<int64_t> size;
  std::optional<DeletionVector> deletion_vector;
  /// The tags are present in commits, but checkpoints do not keep them.
  Properties tags;
  std::optional<int64_t> base_row_id;
  std::optional<Version> row_commit_version;
};

/// Returns the action that removes `file`. It repeats the path's spelling and the deletion vector, which identify it.
RemoveFile RemovalOf(const AddFile& file, int64_t timestamp);

/// A `cdc` action, which names a file of the change data feed.
struct ChangeDataFile {
  std::string path;
  PartitionValues partition_values;
  int64_t size = 0;
};

/// A `metaData` action: the table's identity, schema and properties.
struct Metadata {
  /// The table's UUID, which distinguishes it from an earlier table in the same folder.
  std::string id;
  std::string name;
  std::string description;
  Schema schema;
  std::vector<std::string> partition_columns;
  Properties properties;
  std::optional<int64_t> created_time;
};

/// A `protocol` action: the versions and features that readers and writers must support.
struct Protocol {
  int reader_version = 1;
  int writer_version = 2;
  std::vector<std::string> reader_features;
  std::vector<std::string> writer_features;

  bool operator==(const Protocol&) const = default;
};

/// A `txn` action, which records an application's progress. The latest one for each id survives checkpoints.
struct AppTransaction {
  std::string app_id;
  int64_t version = 0;
  std::optional<int64_t> last_updated;
};

struct DomainMetadata {
  std::string domain;
  std::string configuration;
  bool removed = false;
};

/// The operation parameter that marks a commit which removes erased rows, or rows derived from them. Streams ignore the
/// removals of such a commit.
inline constexpr const char* kErasureParameter = "erasure";

/// A `commitInfo` action, which describes a commit for the table's history.
struct CommitInfo {
  std::optional<int64_t> timestamp;
  std::optional<int64_t> in_commit_timestamp;
  std::string operation;
  /// The operation's parameters. A value that is not a string in the log is given as JSON.
  Properties parameters;
  Properties metrics;
  std::string engine;
  std::string transaction_id;
  std::optional<Version> read_version;
  std::optional<bool> is_blind_append;
  /// Tells readers that copied and updated rows have kept their row ids. It is written to the log but never read back.
  bool keeps_row_ids = false;
};

/// The content of one commit or checkpoint.
struct Actions {
  CommitInfo info;
  std::optional<Protocol> protocol;
  std::optional<Metadata> metadata;
  std::vector<AppTransaction> transactions;
  std::vector<DomainMetadata> domains;
  std::vector<AddFile> adds;
  std::vector<RemoveFile> removes;
  std::vector<ChangeDataFile> change_files;

  /// Whether a file is added or removed other than to rearrange the same rows.
  bool ChangesRows() const;
};

struct Commit {
  Version version = 0;
  /// The in-commit timestamp, or else the modification time of the commit file.
  int64_t timestamp = 0;
  Actions actions;
};

}  // namespace mlv::delta
