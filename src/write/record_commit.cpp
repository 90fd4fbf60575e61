#include "write/record_commit.h"

#include <algorithm>

#include "base/clock.h"
#include "lake/hashes.h"
#include "lake/record_json.h"

namespace mlv::write {
namespace {

bool TryStore(const storage::Place& file, const std::string& bytes) {
  const storage::PutOutcome outcome = file.PutIfAbsent(bytes);
  return outcome == storage::PutOutcome::kWritten || (outcome == storage::PutOutcome::kUnknown && file.Read() == bytes);
}

}  // namespace

void AttachRecord(lake::Record record, StagedCommit& commit) {
  const delta::SnapshotPtr& base = commit.base();
  delta::Transaction& transaction = commit.transaction();
  const delta::SnapshotPtr after = transaction.Preview();
  record.base_version = base ? base->version() : -1;
  record.schema_hash = lake::HashSchema(after->schema());
  record.files_hash = lake::HashFiles(*after);
  const std::string bytes = lake::EncodeRecord(record);

  const int64_t previous = base ? base->TransactionVersion(lake::kRefreshApplication).value_or(0) : 0;
  int64_t id = std::max(NowMicros(), previous + 1);
  while (!TryStore(lake::RecordFile(after->location(), id), bytes)) ++id;
  transaction.SetAppVersion(lake::kRefreshApplication, id);
  commit.Own(lake::RecordFile(after->location(), id));
}

void CarryRecordOver(lake::Record record, const std::string& run_id, lake::ViewResult& result, StagedCommit& commit) {
  result.rules = record.result.rules;
  result.standing = record.result.standing;
  result.is_sensitive = record.result.is_sensitive;
  record.run_id = run_id;
  record.result = result;
  AttachRecord(std::move(record), commit);
}

}  // namespace mlv::write
