#include "lake/record.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.h"
#include "base/value_text.h"
#include "lake/documents.h"
#include "lake/hashes.h"
#include "lake/staged_commit.h"

namespace mlv::lake {
namespace {

// The `txn` action of this application has the id of the current record as its version.
constexpr const char* kRefreshApplication = "mlv.refresh";
constexpr const char* kRecordFolder = "_mlv";

storage::Place RecordFile(const storage::Place& view, int64_t id) {
  return view.Child(fmt::format("{}/{}.json", kRecordFolder, id));
}

bool NamesRecord(const delta::Commit& commit, int64_t id) {
  return std::ranges::any_of(commit.actions.transactions, [&](const delta::AppTransaction& transaction) {
    return transaction.app_id == kRefreshApplication && transaction.version == id;
  });
}

bool TryStore(const storage::Place& file, const std::string& bytes) {
  const storage::PutOutcome outcome = file.PutIfAbsent(bytes);
  return outcome == storage::PutOutcome::kWritten || (outcome == storage::PutOutcome::kUnknown && file.Read() == bytes);
}

}  // namespace

std::optional<Record> ReadRecord(const delta::Snapshot& view) {
  const auto id = view.TransactionVersion(kRefreshApplication);
  if (!id) return std::nullopt;
  const auto bytes = RecordFile(view.location(), *id).ReadUnchanging();
  return bytes ? DecodeRecord(*bytes) : std::nullopt;
}

bool HasOtherHistory(const SourceVersion& recorded, const delta::Snapshot& version) {
  return !recorded.version_hash.empty() && recorded.version_hash != HashVersion(version);
}

storage::Place AttachRecord(Record record, const delta::SnapshotPtr& base, delta::Transaction& transaction) {
  const delta::SnapshotPtr after = transaction.Preview();
  record.base_version = base ? base->version() : -1;
  record.schema_hash = HashSchema(after->schema());
  record.files_hash = HashFiles(*after);
  const std::string bytes = EncodeRecord(record);

  const int64_t previous = base ? base->TransactionVersion(kRefreshApplication).value_or(0) : 0;
  int64_t id = std::max(NowMicros(), previous + 1);
  while (!TryStore(RecordFile(after->location(), id), bytes)) ++id;
  transaction.SetAppVersion(kRefreshApplication, id);
  return RecordFile(after->location(), id);
}

bool IsUntouchedSince(const Record& record, const delta::Snapshot& view, duck::Database& database) {
  if (HashSchema(view.schema()) != record.schema_hash) return false;
  if (HashFiles(view) == record.files_hash) return true;

  if (record.base_version >= view.version()) return false;
  const auto commits = delta::Log(view.location(), database).ReadCommits(record.base_version + 1, view.version());
  if (!commits) return false;
  const int64_t id = view.TransactionVersion(kRefreshApplication).value_or(0);
  const auto own = std::ranges::find_if(*commits, [&](const delta::Commit& commit) { return NamesRecord(commit, id); });
  return own != commits->end() && std::none_of(own + 1, commits->end(), [](const delta::Commit& commit) {
           return commit.actions.ChangesRows();
         });
}

std::optional<Record> ReadTrustedRecord(const delta::Snapshot& view, duck::Database& database) {
  std::optional<Record> record = ReadRecord(view);
  return record && IsUntouchedSince(*record, view, database) ? record : std::nullopt;
}

void CarryRecordOver(Record record, const std::string& run_id, ViewResult& result, StagedCommit& commit) {
  result.rules = record.result.rules;
  result.standing = record.result.standing;
  result.is_sensitive = record.result.is_sensitive;
  record.run_id = run_id;
  record.result = result;
  commit.Own(AttachRecord(std::move(record), commit.base(), commit.transaction()));
}

void DeleteOldRecords(const delta::Snapshot& view, int64_t before_micros) {
  // A record's id is the time at which it was written. But ids only grow, so after a clock that ran ahead they stay
  // in the future, and then the time of the file has to tell its age.
  const int64_t current = view.TransactionVersion(kRefreshApplication).value_or(0);
  const int64_t first_kept = current > NowMicros() ? current : std::min(before_micros, current);
  const storage::Place folder = view.location().Child(kRecordFolder);
  if (first_kept <= 0 || folder.IsLink()) return;
  for (const storage::Entry& entry : folder.List({.end = std::to_string(first_kept)})) {
    const auto id = ParseInteger(entry.name.substr(0, entry.name.find('.')));
    if (!id || *id >= first_kept) continue;
    const storage::Place file = RecordFile(view.location(), *id);
    if (*id < before_micros || file.Stat().value_or(storage::FileStatus()).modified_micros < before_micros)
      file.Delete();
  }
}

bool HasRecords(const storage::Place& table) { return table.Child(kRecordFolder).Exists(); }

}  // namespace mlv::lake
