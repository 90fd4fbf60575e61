#include "lake/record.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/clock.h"
#include "base/value_text.h"
#include "delta/log.h"
#include "lake/hashes.h"
#include "lake/record_json.h"

namespace mlv::lake {
namespace {

constexpr const char* kRecordFolder = "_mlv";

bool NamesRecord(const delta::Commit& commit, int64_t id) {
  return std::ranges::any_of(commit.actions.transactions, [&](const delta::AppTransaction& transaction) {
    return transaction.app_id == kRefreshApplication && transaction.version == id;
  });
}

}  // namespace

storage::Place RecordFile(const storage::Place& view, int64_t id) {
  return view.Child(fmt::format("{}/{}.json", kRecordFolder, id));
}

std::optional<Record> ReadRecord(const delta::Snapshot& view) {
  const auto id = view.TransactionVersion(kRefreshApplication);
  if (!id) return std::nullopt;
  const auto bytes = RecordFile(view.location(), *id).ReadImmutable();
  return bytes ? DecodeRecord(*bytes) : std::nullopt;
}

bool HasOtherHistory(const SourceVersion& recorded, const delta::Snapshot& version) {
  return !recorded.version_hash.empty() && recorded.version_hash != HashVersion(version);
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

void DeleteOldRecords(const delta::Snapshot& view, int64_t before_micros) {
  // A record's id is the time at which it was written. But ids only grow, so after a clock that ran ahead they stay in
  // the future, and the file's modification time must then tell its age.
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
