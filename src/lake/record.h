#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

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
  /// Of a shortcut, or in an attached lake. A copy of a table has its id, but need not have its history.
  std::string location;
  /// The HashVersion of what was read, since a restored backup or an overwritten commit gives a version number another
  /// meaning. Empty if the record does not say.
  std::string version_hash;
};

/// Rows that a view keeps beside its own. See side_files.h.
struct SideFile {
  std::string name;
  int64_t size = 0;
  int64_t rows = 0;
};

/// The partial results of one aggregate in a view's plan. See state_files.h.
struct State {
  int64_t node = 0;
  std::string schema_hash;
  std::vector<SideFile> files;
};

/// What a view of files has taken from them. See taken_rows.h.
struct Taken {
  /// The files' columns, and then the path.
  Schema schema;
  std::vector<SideFile> files;
  /// The name of the side file that lists the files which were taken.
  std::string list;
  /// What the files have settled about their spelling of dates and numbers.
  std::string habits;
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
  std::vector<State> states;
  /// The rows that its constraints leave out; empty if they were not kept. See rejects.h.
  std::optional<std::vector<SideFile>> rejects;
  std::optional<Taken> taken;

  /// The view's version that the refresh started from; -1 for a new view.
  delta::Version base_version = -1;
  /// Of the view as the commit leaves it.
  std::string schema_hash;
  std::string files_hash;

  /// For the ledger, should the run die before it writes there.
  ViewResult result;
};

/// The record that a view's log names. Empty if there is none, or if it is missing, damaged or of another format.
std::optional<Record> ReadRecord(const delta::Snapshot& view);

/// Whether `version`, which has the recorded table id and version number, holds something other than what was read.
bool HasOtherHistory(const SourceVersion& recorded, const delta::Snapshot& version);

/// Stores the record, with the view's hashes filled in, and names it in a transaction that is otherwise complete.
/// Returns its file. `base` is null for a new view.
storage::Place AttachRecord(Record record, const delta::SnapshotPtr& base, delta::Transaction& transaction);

/// Whether the view still has the rows and columns that its record's refresh left. Compaction changes neither.
bool IsUntouchedSince(const Record& record, const delta::Snapshot& view, duck::Database& database);

/// The record, if IsUntouchedSince holds.
std::optional<Record> ReadTrustedRecord(const delta::Snapshot& view, duck::Database& database);

class StagedCommit;
/// For a commit that leaves a view with the rows of an earlier record: attaches a copy in the name of another run, and
/// gives that run's result the record's totals.
void CarryRecordOver(Record record, const std::string& run_id, ViewResult& result, StagedCommit& commit);

/// Deletes the records from before an instant, except the one that the view names and any later one.
void DeleteOldRecords(const delta::Snapshot& view, int64_t before_micros);

/// Whether a folder has records, and so is a materialized view's even if its log cannot be read.
bool HasRecords(const storage::Place& table);

}  // namespace mlv::lake
