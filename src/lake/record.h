#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "delta/snapshot.h"
#include "duck/fwd.h"
#include "lake/object_name.h"
#include "lake/run.h"

namespace mlv::lake {

/// A table or materialized view as a refresh read it.
struct SourceVersion {
  ObjectName name;
  std::string table_id;
  delta::Version version = 0;
  std::string schema_hash;      // Covers only the columns that the view reads.
  std::string definition_hash;  // Empty for a table.
  /// The location of a shortcut's or an attached lake's table. A copy of a table has the same id, but may have another
  /// history.
  std::string location;
  /// The HashVersion of what was read. It detects a restored backup or an overwritten commit, which give a version
  /// number another meaning. Empty if the record does not have it.
  std::string version_hash;
};

/// One Parquet file of the rows that a view keeps beside its own. See state/store.h.
struct StateFile {
  std::string name;
  int64_t size = 0;
  int64_t rows = 0;
  /// The file's column statistics, in Delta's JSON. Empty for the kinds of state that keep none.
  std::string statistics;
  /// The deletion vector, if some of the file's `rows` no longer count.
  std::optional<delta::DeletionVector> deleted;
};

/// The partial results of one aggregate in a view's plan.
struct StoredPartials {
  /// The hash of the plan::Fingerprint of the aggregate that computes them.
  std::string key;
  std::vector<StateFile> files;
};

/// The rows that a view has ingested from files. See state/ingested_rows.h.
struct IngestedRows {
  /// The files' columns, followed by the path column.
  Schema schema;
  std::vector<StateFile> files;
  /// The name of the side file that lists the ingested files.
  std::string list;
  /// How the files have proved to spell dates and numbers; see formats::Input::conventions.
  std::string conventions;

  // The location and format of the files, if `read_files` names them.
  std::string location;
  std::string format;
  /// The flow that reads the files as a stream, if one does.
  std::optional<std::string> flow;
};

/// How far one flow has come.
struct FlowProgress {
  /// A hash of the flow's query, by which the flow is recognised under a new name.
  std::string query_hash;
  /// How far the flow has read each table, as a stream or for its last snapshot.
  std::vector<SourceVersion> positions;
  /// Whether the flow has run, if it has ONCE or takes snapshots.
  bool is_done = false;
  /// The version of the last snapshot, as text.
  std::optional<std::string> version;
};

/// Rows that flows have taken, and from which a streaming table's own rows are computed. See state/kept_rows.h.
struct KeptRows {
  /// A description that identifies these rows, such as "events by (`id`)".
  std::string name;
  Schema schema;
  std::vector<StateFile> files;
  /// Whether any event may be a truncate. Such events still count once no flow asks for truncates any more.
  bool has_truncates = false;
};

/// What the flows of a streaming table have done so far.
struct History {
  /// The progress of each flow, by name. A dropped flow stays here, so that it would not take its rows again.
  std::map<std::string, FlowProgress> flows;
  /// The kept rows. There are none if the flows only append, since the table's own rows are then all its history.
  std::vector<KeptRows> kept;
  /// The number of the last batch of kept rows.
  int64_t last_batch = 0;
};

/// What one refresh read and wrote. It is stored before the commit that names it, and never changes.
struct Record {
  std::string run_id;
  std::string engine;
  std::string engine_version;
  /// A hash of the definition, including the plain views that the query inlines.
  std::string definition_hash;
  int64_t clock_micros = 0;
  /// The instant at which the rows go out of date. It is set if some text had only a time of day, and so got today's
  /// date.
  std::optional<int64_t> valid_until_micros;
  std::vector<SourceVersion> sources;
  std::vector<StoredPartials> partials;
  /// The files of the rejected rows. Not set if those were not kept. See view/rejects.h.
  std::optional<std::vector<StateFile>> rejects;
  /// The ingested rows by slot: the empty slot for a view of files, and one for each `read_files`. See
  /// state/ingested_rows.h.
  std::map<std::string, IngestedRows> ingested;
  /// The progress of a streaming table's flows. Not set for other views.
  std::optional<History> history;

  /// The ids of the tables that the view no longer reads, each with the view's last version that read it. The view's
  /// earlier files, and any history, may still have their rows.
  std::map<std::string, delta::Version> former_sources;

  /// Whether rows have since been erased from the view's side state, so that the view must be rebuilt.
  bool has_erased_inputs = false;
  /// The view's version that the refresh started from; -1 for a new view.
  delta::Version base_version = -1;
  /// A hash of the view's columns as the commit leaves them.
  std::string schema_hash;
  std::string files_hash;

  /// The refresh's result, from which the ledger is completed if the run dies before it writes there.
  ViewResult result;
};

/// The application id of the `txn` action in a view's log whose version is the id of the current record.
inline constexpr const char* kRefreshApplication = "mlv.refresh";
storage::Place RecordFile(const storage::Place& view, int64_t id);

/// Reads the record that a view's log names. Returns nothing if the log names none, or if the record is missing,
/// damaged or of another format.
std::optional<Record> ReadRecord(const delta::Snapshot& view);

/// Whether `version`, which has the recorded table id and version number, holds something other than what was read.
bool HasOtherHistory(const SourceVersion& recorded, const delta::Snapshot& version);

/// Whether the view still has the rows and columns that its record's refresh left. Compaction changes neither.
bool IsUntouchedSince(const Record& record, const delta::Snapshot& view, duck::Database& database);

/// Reads the view's record, and returns it only if IsUntouchedSince holds.
std::optional<Record> ReadTrustedRecord(const delta::Snapshot& view, duck::Database& database);

/// Deletes the records from before an instant, except the one that the view names and any later one.
void DeleteOldRecords(const delta::Snapshot& view, int64_t before_micros);

/// Whether a folder has records, and so is a materialized view's even if its log cannot be read.
bool HasRecords(const storage::Place& table);

}  // namespace mlv::lake
