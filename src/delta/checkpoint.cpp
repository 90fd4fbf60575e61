#include "delta/checkpoint.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <array>
#include <vector>

#include "base/clock.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "base/uuid.h"
#include "base/value_text.h"
#include "delta/checkpoint_copy.h"
#include "delta/checkpoint_rows.h"
#include "delta/commit_guard.h"
#include "delta/json_writer.h"
#include "delta/log_files.h"
#include "delta/parquet_sql.h"
#include "delta/paths.h"
#include "delta/properties.h"
#include "duck/database.h"
#include "duck/encoding_stats.h"
#include "duck/quoting.h"
#include "storage/temporary_folder.h"

namespace mlv::delta {
namespace {

constexpr std::string_view kPointerFile = "_last_checkpoint";

bool IsCheckpointDue(const Snapshot& snapshot) {
  return snapshot.version() > 0 && snapshot.version() % CheckpointInterval(snapshot.metadata()) == 0;
}

std::vector<std::string> LocalCopiesOf(const storage::Place& log_folder, std::vector<std::string> paths) {
  try {
    ForEachInParallel(paths.size(), log_folder.parallelism(),
                      [&](size_t index) { paths[index] = log_folder.store().LocalCopy(paths[index]); });
    return paths;
  } catch (const Error& error) {
    throw error.code() == ErrorCode::kPathNotFound
        ? Error(ErrorCode::kDeltaInvalidLog, "the checkpoint " + error.message())
        : error;
  }
}

void ReadParquetActions(const storage::Place& log_folder, const std::vector<std::string>& paths,
                        duck::Database& database, LogFileContent& content) {
  const std::string sql =
      "SELECT * FROM " + ReadParquetSql(LocalCopiesOf(log_folder, paths), ColumnsByName(CheckpointSchemaToRead()));
  try {
    duck::Connection(database).Stream(sql, [&](const duck::Batch& batch) { AppendCheckpointRows(batch, content); });
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled || error.code() == ErrorCode::kOutOfMemory) throw;
    throw Error(error.code() == ErrorCode::kDeltaUnsupportedFeature ? error.code() : ErrorCode::kDeltaInvalidLog,
                fmt::format("cannot read the checkpoint {}: {}", paths.front(), error.message()));
  }
}

}  // namespace

Actions ReadCheckpoint(const storage::Place& log_folder, std::span<const std::string> parts, duck::Database& database) {
  if (auto copied = log_folder.IsLocal() ? ReadCheckpointCopy(log_folder.Child(parts.front())) : std::nullopt)
    return *std::move(copied);
  LogFileContent content;
  std::vector<std::string> paths;
  for (const std::string& part : parts) paths.push_back(log_folder.Child(part).path());
  if (parts.front().ends_with(".json")) {
    content = ParseActions(log_folder.Child(parts.front()).Read().value_or(""), paths.front());
  } else {
    ReadParquetActions(log_folder, paths, database, content);
  }
  if (!content.actions.protocol || !content.actions.metadata) {
    throw Error(ErrorCode::kDeltaInvalidLog,
                fmt::format("the checkpoint {} lacks the table's protocol or metadata", paths.front()));
  }
  std::vector<std::string> sidecars;
  sidecars.reserve(content.sidecars.size());
  for (const std::string& uri : content.sidecars) {
    // Sidecars are always in this folder, wherever the table was when their paths were written.
    sidecars.push_back(ResolvePath(log_folder.Child("_sidecars"), uri.substr(uri.rfind('/') + 1)).path());
  }
  if (!sidecars.empty()) ReadParquetActions(log_folder, sidecars, database, content);
  return std::move(content.actions);
}

void RememberCheckpoint(const storage::Place& table, Version version) {
  const std::string note = std::to_string(version);
  if (table.store().Recall(table.path()) != note) table.store().Remember(table.path(), note);
}

Version HintedCheckpoint(const storage::Place& table) {
  if (const auto note = table.store().Recall(table.path())) return ParseInteger(*note).value_or(0);
  const simdjson::padded_string text(LogFolder(table).Child(kPointerFile).Read().value_or(""));
  simdjson::dom::parser parser;
  Version version = 0;
  return parser.parse(text)["version"].get(version) == simdjson::SUCCESS && version > 0 ? version : 0;
}

void CheckpointIfDue(const Snapshot& snapshot, duck::Database& database) {
  try {
    if (IsCheckpointDue(snapshot)) WriteCheckpoint(snapshot, database);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the commit stands, and RetryCheckpoint reports the cause
  }
}

void RetryCheckpoint(const Snapshot& snapshot, duck::Database& database) {
  const storage::Place& table = snapshot.location();
  if (!IsCheckpointDue(snapshot) || !ListLog(table, snapshot.version()).checkpoints.empty()) return;
  const Log log(table, database);
  const CommitGuard guard(log, Work::kCommit, snapshot.version() + 1, {});
  const SnapshotPtr latest = guard.Check() ? nullptr : log.Latest();
  if (latest && latest->metadata().id == snapshot.metadata().id) WriteCheckpoint(snapshot, database);
}

void WriteCheckpoint(const Snapshot& snapshot, duck::Database& database, std::optional<int64_t> removed_after) {
  const storage::Place folder = LogFolder(snapshot.location());
  const auto scratch = folder.IsLocal() ? nullptr : std::make_unique<storage::TemporaryFolder>();
  const storage::Place draft = (scratch ? scratch->place() : folder).Child(fmt::format(".{}.tmp", NewUuid()));
  const storage::Place file = folder.Child(VersionPrefix(snapshot.version()) + ".checkpoint.parquet");
  const std::vector<Row> rows =
      ToCheckpointRows(snapshot, removed_after.value_or(NowMillis() - TombstoneRetention(snapshot.metadata())));
  try {
    duck::Connection connection(database);
    connection.CreateTable("actions", CheckpointSchemaToWrite(snapshot.metadata()), rows);
    // Fabric's SQL endpoint has refused checkpoints with dictionary-encoded columns.
    connection.Execute(
        fmt::format("COPY actions TO {} (FORMAT parquet, DICTIONARY_SIZE_LIMIT 0)", duck::StringLiteral(draft.path())));
    duck::AddEncodingStats(draft.path());
    folder.store().Publish(std::array{storage::Move{.from = draft.path(), .to = file.path()}});
  } catch (const Error&) {
    draft.Delete();
    throw;
  }
  // On a local disk, Spark keeps a checksum beside the pointer, and would take our pointer for a damaged one.
  if (folder.IsLocal()) folder.Child(fmt::format(".{}.crc", kPointerFile)).Delete();
  folder.Child(kPointerFile)
      .Replace(JsonObject().Number("version", snapshot.version()).Number("size", std::ssize(rows)).ToString());
  if (folder.IsLocal() && rows.size() <= kMostActionsInCopy)
    WriteCheckpointCopy(file, ReadCheckpoint(folder, std::array{file.name()}, database));
}

}  // namespace mlv::delta
