#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "delta/snapshot.h"
#include "delta/transaction.h"
#include "lake/object_name.h"
#include "lake/run.h"

namespace mlv::lake {

/// A table or materialized view as a refresh read it.
struct SourceVersion {
  ObjectName name;
  std::string table_id;
  delta::Version version = 0;
  std::string schema_hash;      // Of the columns that the view reads.
  std::string definition_hash;  // Empty for a table.
  /// Where a shortcut or an attached table lies. A copy of a table has its id, but need not have its history.
  std::string location;
  /// The HashVersion of what was read, since a restored backup or an overwritten commit gives a version number another
  /// meaning. Empty if the record does not say.
  std::string version_hash;
};

/// One Parquet file of the rows that a view keeps beside its own. See state/store.h.
struct StateFile {
  std::string name;
  int64_t size = 0;
  int64_t rows = 0;
  /// The bounds of its columns, as Delta spells them. Empty for the kinds of state that keep none.
  std::string statistics;
  /// Those of its `rows` that no longer count.
  std::optional<delta::DeletionVector> deleted;
};

/// The partial results of one aggregate in a view's plan.
struct StoredPartials {
  /// The hash of the plan::Fingerprint of the aggregate that computes them.
  std::string key;
  std::vector<StateFile> files;
};

/// What a view of files has taken from them. See state/ingested_rows.h.
struct IngestedRows {
  /// The files' columns, and then the path.
  Schema schema;
  std::vector<StateFile> files;
  /// The name of the side file that lists the files which were taken.
  std::string list;
  /// What the files have settled about their spelling of dates and numbers.
  std::string conventions;

  // What the rows were taken for, if `read_files` took them.
  std::string location;
  std::string format;
  /// The flow that reads them as a stream, if one does.
  std::optional<std::string> flow;
};

/// How far one flow has come.
struct FlowProgress {
  /// A hash of its query, by which a flow is recognised under a new name.
  std::string query_hash;
  /// The tables that it has read as streams, or as its last snapshot.
  std::vector<SourceVersion> positions;
  /// Whether a flow with ONCE or of snapshots has run.
  bool is_done = false;
  /// The version of the last snapshot, as text.
  std::optional<std::string> version;
};

/// Rows that flows have taken, and that a streaming table is a query over. See state/kept_rows.h.
struct KeptRows {
  /// Says what they are, such as "events by (`id`)".
  std::string name;
  Schema schema;
  std::vector<StateFile> files;
  /// Whether any event may be a truncate, which counts even once no flow asks for those.
  bool has_truncates = false;
};

/// What the flows of a streaming table have done so far.
struct History {
  /// By name. Flows that the table no longer has stay here, so that they would not take their rows again.
  std::map<std::string, FlowProgress> flows;
  /// Empty if the flows only append, since then the table's own rows are all the history there is.
  std::vector<KeptRows> kept;
  /// The number of the last batch of kept rows.
  int64_t last_batch = 0;
};

/// What one refresh read and wrote. It is stored before the commit that names it, and never changes.
struct Record {
  std::string run_id;
  std::string engine;
  std::string engine_version;
  /// Covers the plain views that the query inlines.
  std::string definition_hash;
  int64_t clock_micros = 0;
  /// Set if the rows took today's date for a time of day in some text: the instant at which that day ends.
  std::optional<int64_t> valid_until_micros;
  std::vector<SourceVersion> sources;
  std::vector<StoredPartials> partials;
  /// The rows that its constraints leave out; empty if they were not kept. See view/rejects.h.
  std::optional<std::vector<StateFile>> rejects;
  /// By slot: the empty one for a view of files, and one for each `read_files`. See state/ingested_rows.h.
  std::map<std::string, IngestedRows> ingested;
  /// Set for a streaming table.
  std::optional<History> history;

  /// The ids of tables that it has stopped reading, each with the view's last version that had read it. Earlier files,
  /// and any history, may still have their rows.
  std::map<std::string, delta::Version> former_sources;

  /// Whether rows have since been erased from what the view holds, so that it must be computed again.
  bool has_erased_inputs = false;
  /// The view's version that the refresh started from; -1 for a new view.
  delta::Version base_version = -1;
  /// A hash of the view's columns as the commit leaves them.
  std::string schema_hash;
  std::string files_hash;

  /// The ledger gets this result later if the run dies before it writes there.
  ViewResult result;
};

/// In a view's log, the `txn` action of this application has the id of the current record as its version.
inline constexpr const char* kRefreshApplication = "mlv.refresh";
storage::Place RecordFile(const storage::Place& view, int64_t id);

/// The record that a view's log names. Empty if there is none, or if it is missing, damaged or of another format.
std::optional<Record> ReadRecord(const delta::Snapshot& view);

/// Whether `version`, which has the recorded table id and version number, holds something other than what was read.
bool HasOtherHistory(const SourceVersion& recorded, const delta::Snapshot& version);

/// Whether the view still has the rows and columns that its record's refresh left. Compaction changes neither.
bool IsUntouchedSince(const Record& record, const delta::Snapshot& view, duck::Database& database);

/// The record, if IsUntouchedSince holds.
std::optional<Record> ReadTrustedRecord(const delta::Snapshot& view, duck::Database& database);

/// Deletes the records from before an instant, except the one that the view names and any later one.
void DeleteOldRecords(const delta::Snapshot& view, int64_t before_micros);

/// Whether a folder has records, and so is a materialized view's even if its log cannot be read.
bool HasRecords(const storage::Place& table);

}  // namespace mlv::lake
