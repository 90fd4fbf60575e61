#include "delta/sealed_commit.h"

#include "delta/action_json.h"
#include "delta/checkpoint.h"
#include "delta/commit_guard.h"
#include "delta/log_files.h"

namespace mlv::delta {

bool SealedCommit::Follows(const SnapshotPtr& latest) const {
  return latest ? latest->metadata().id == table_id && latest->version() + 1 == version : version == 0;
}

bool SealedCommit::IsIn(const storage::Place& table) const { return CommitFile(table, version).Read() == text; }

std::vector<storage::Place> SealedCommit::NeededFiles(const storage::Place& table) const {
  return FilesNeededBy(table, ParseActions(text, CommitFile(table, version).path()).actions);
}

bool PutSealed(const Log& log, const SealedCommit& commit, const SnapshotPtr& known) {
  const storage::Place& table = log.location();
  const CommitGuard guard(log, commit.version == 0 ? Work::kCreate : Work::kCommit, commit.version,
                          commit.NeededFiles(table));
  const SnapshotPtr latest = log.Latest(known);
  if (!commit.Follows(latest) || guard.Check()) return commit.IsIn(table);

  const storage::PutOutcome outcome = guard.Put(commit.version, commit.text);
  if (outcome == storage::PutOutcome::kUnknown) ThrowUnknownOutcome(table, commit.version);
  if (outcome == storage::PutOutcome::kTaken) return false;
  if (const SnapshotPtr after = latest ? log.Latest(latest) : nullptr) CheckpointIfDue(*after, log.database());
  return true;
}

}  // namespace mlv::delta
