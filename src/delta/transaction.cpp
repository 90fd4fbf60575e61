#include "delta/transaction.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <set>
#include <utility>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/uuid.h"
#include "delta/action_json.h"
#include "delta/change_feed.h"
#include "delta/checkpoint.h"
#include "delta/column_mapping.h"
#include "delta/column_rule.h"
#include "delta/columns.h"
#include "delta/commit_guard.h"
#include "delta/conflicts.h"
#include "delta/deletion_vectors.h"
#include "delta/drop.h"
#include "delta/features.h"
#include "delta/log_files.h"
#include "delta/paths.h"
#include "delta/properties.h"
#include "delta/row_tracking.h"
#include "delta/schema_rules.h"

namespace mlv::delta {
namespace {

// Adding a constraint would need a check of the table's existing rows.
void RefuseNewConstraints(const Metadata& metadata, const Metadata& previous) {
  Properties known = CheckConstraints(previous);
  for (const auto& [name, check] : CheckConstraints(metadata)) {
    if (known[name] != check)
      throw Error({.code = ErrorCode::kUnsupported,
                   .message = "adding the Delta constraint " + Quote(name) +
                              " as a property of a table with rows is not supported",
                   .hint = "Use ALTER TABLE ... ADD CONSTRAINT, which checks them."});
  }
}

bool IsRowMark(const AppTransaction& action) { return action.app_id.starts_with(kRowMarkPrefix); }

/// A value that was once generated may be known elsewhere, so it is never generated again.
void KeepIdentitiesUsed(Metadata& earlier, const Metadata& current) {
  const Schema stored_then = PhysicalSchema(earlier);
  const Schema stored_now = PhysicalSchema(current);
  for (size_t index = 0; index < stored_then.size(); ++index) {
    ColumnRule rule = RuleOf(earlier.schema[index]);
    const std::optional<size_t> same = FindField(stored_now, stored_then[index].name);
    if (!rule.identity || !same) continue;
    const std::optional<Identity> now = RuleOf(current.schema[*same]).identity;
    if (!now || !now->high_water_mark || now->step != rule.identity->step || now->start != rule.identity->start)
      continue;
    const int64_t then = rule.identity->high_water_mark.value_or(*now->high_water_mark);
    rule.identity->high_water_mark =
        now->step > 0 ? std::max(then, *now->high_water_mark) : std::min(then, *now->high_water_mark);
    SetRule(earlier.schema[index], rule);
  }
}

// Returns the metadata to restore. Properties that say how to read the log from some version on keep their current
// values.
Metadata RestoredMetadata(Metadata earlier, const Metadata& current) {
  for (const char* key : {"delta.enableInCommitTimestamps", "delta.inCommitTimestampEnablementVersion",
                          "delta.inCommitTimestampEnablementTimestamp", kProtectedBeforeProperty}) {
    earlier.properties.erase(key);
    if (current.properties.contains(key)) earlier.properties[key] = current.properties.at(key);
  }
  KeepColumnIdsUsed(earlier, current);
  KeepIdentitiesUsed(earlier, current);
  return earlier;
}

}  // namespace

SnapshotPtr CommitResult::OrThrow() const {
  if (!conflict) return snapshot;
  throw Error({.code = ErrorCode::kDeltaConflict,
               .message = conflict->message,
               .hint = "Nothing was committed. Run the statement again."});
}

Transaction::Transaction(Log log, SnapshotPtr base) : log_(std::move(log)), base_(std::move(base)) {
  actions_.info = NewCommitInfo(base_ ? "WRITE" : "CREATE TABLE");
  if (!base_) return;
  actions_.info.read_version = base_->version();
  CheckWritable(base_->protocol(), log_.location());
  CheckWritable(base_->metadata(), log_.location());
}

void Transaction::SetMetadata(Metadata metadata) {
  CheckStorable(metadata);
  metadata.id = base_ ? base_->metadata().id : NewUuid();
  metadata.created_time = base_ ? base_->metadata().created_time : NowMillis();
  metadata.schema = AdoptColumns(std::move(metadata.schema), base_ ? base_->schema() : Schema());
  metadata.properties = NormalizeProperties(metadata.properties);
  // The log outlives a replacement of the table, and so must its protection.
  if (const auto version = base_ ? base_->Property(kProtectedBeforeProperty) : std::nullopt) {
    metadata.properties[kProtectedBeforeProperty] = *version;
  }
  const bool had_plain_names = base_ && ColumnMappingOf(base_->metadata()) == ColumnMapping::kNone;
  CheckColumnNames(metadata, had_plain_names ? base_->schema() : Schema());
  AssignColumnMapping(metadata, base_ ? &base_->metadata() : nullptr);
  AdoptMetadata(std::move(metadata));
}

void Transaction::Alter(Metadata metadata) {
  CheckStorable(metadata);
  CheckColumnNames(metadata, base_->schema());
  MapNewFields(metadata);
  AdoptMetadata(std::move(metadata));
  alters_ = true;
}

void Transaction::AdoptMetadata(Metadata metadata) {
  CheckChangeFeedColumns(metadata);
  NameRowIdColumns(metadata, base_ ? &base_->metadata() : nullptr);
  const std::vector<size_t> partition_indexes = PartitionIndexes(metadata);
  for (size_t i = 0; i < partition_indexes.size(); ++i) {
    metadata.partition_columns[i] = metadata.schema[partition_indexes[i]].name;
  }
  CheckWritable(metadata, log_.location());

  const Protocol protocol = RequiredProtocol(base_ ? base_->protocol() : Protocol(), metadata);
  if (base_ && HasInCommitTimestamps(protocol, metadata) &&
      !HasInCommitTimestamps(base_->protocol(), base_->metadata())) {
    throw Error(ErrorCode::kDeltaUnsupportedFeature,
                "the Delta writer feature `inCommitTimestamp` can be turned on only when a table is created");
  }
  actions_.protocol = base_ && protocol == base_->protocol() ? std::nullopt : std::optional(protocol);
  actions_.metadata = std::move(metadata);
}

const Metadata& Transaction::metadata() const {
  if (actions_.metadata) return *actions_.metadata;
  if (!base_) ThrowInternal("a new table has no metadata");
  return base_->metadata();
}

void Transaction::Add(std::vector<AddFile> files) { std::ranges::move(files, std::back_inserter(actions_.adds)); }

void Transaction::Remove(const AddFile& file, bool data_change, Properties tags) {
  if (data_change && base_ && IsEnabled(base_->metadata(), "delta.appendOnly")) {
    throw Error({.code = ErrorCode::kDeltaAppendOnly,
                 .message = fmt::format("the table at {} only allows appends", log_.location().path()),
                 .hint = "Its property delta.appendOnly is true."});
  }
  actions_.removes.push_back(RemovalOf(file, NowMillis()));
  actions_.removes.back().data_change = data_change;
  actions_.removes.back().tags = std::move(tags);
}

void Transaction::RemoveAll() {
  reads_table_ = true;
  actions_.removes.clear();
  if (!base_) return;
  for (const AddFile& file : base_->files()) Remove(file);
  ResetRowMarks(nullptr);
}

void Transaction::Restore(const Snapshot& earlier) {
  const storage::Place& table = log_.location();
  if (earlier.metadata().id != base_->metadata().id) {
    throw Error(ErrorCode::kDeltaVersionNotFound,
                fmt::format("version {} belongs to a table that was dropped from {}", earlier.version(), table.path()));
  }
  for (const AddFile& file : FilesOnlyIn(*base_, earlier)) Remove(file);
  for (const AddFile& file : FilesOnlyIn(earlier, *base_)) {
    if (!IsStored(table, file)) {
      throw Error({.code = ErrorCode::kDeltaVersionNotFound,
                   .message = fmt::format("version {} needs the file {}{}, which has been deleted", earlier.version(),
                                          ResolvePath(table, file.path).path(),
                                          file.deletion_vector ? " or its deletion vector" : ""),
                   .hint = "VACUUM deletes the files of versions that are past their retention."});
    }
    actions_.adds.push_back(file);
    actions_.adds.back().data_change = true;
  }
  actions_.metadata = RestoredMetadata(earlier.metadata(), base_->metadata());
  // The feature may have been dropped from the table since.
  const Protocol protocol = RequiredProtocol(base_->protocol(), *actions_.metadata);
  if (protocol != base_->protocol()) actions_.protocol = protocol;
  CheckWritable(*actions_.metadata, table);
  ResetRowMarks(&earlier);
  restores_ = true;
}

void Transaction::SetAppVersion(std::string app_id, int64_t version) {
  std::erase_if(actions_.transactions, [&](const AppTransaction& action) { return action.app_id == app_id; });
  actions_.transactions.push_back({.app_id = std::move(app_id), .version = version, .last_updated = NowMillis()});
}

void Transaction::SetRowMarks(const std::set<std::string>& names) {
  std::erase_if(actions_.transactions, [&](const AppTransaction& action) {
    return IsRowMark(action) && names.contains(action.app_id.substr(kRowMarkPrefix.size()));
  });
  for (const std::string& name : names) {
    actions_.transactions.push_back(
        {.app_id = std::string(kRowMarkPrefix) + name, .version = 1, .last_updated = kNeverExpires});
  }
}

void Transaction::ResetRowMarks(const Snapshot* earlier) {
  std::erase_if(actions_.transactions, IsRowMark);
  for (const auto& [id, action] : base_->transactions()) {
    const int64_t version = earlier != nullptr ? earlier->TransactionVersion(id).value_or(0) : 0;
    if (!IsRowMark(action) || action.version == version) continue;
    actions_.transactions.push_back({.app_id = id, .version = version, .last_updated = kNeverExpires});
  }
}

void Transaction::SetOperation(std::string name, Properties parameters, Properties metrics) {
  actions_.info.operation = std::move(name);
  actions_.info.parameters = std::move(parameters);
  actions_.info.metrics = std::move(metrics);
}

SnapshotPtr Transaction::Preview() const { return Snapshot::Preview(log_.location(), base_.get(), actions_); }

SealedCommit Transaction::Seal() {
  Validate();
  FindFilesWithoutRowIds();
  const Version version = base_ ? base_->version() + 1 : 0;
  Stamp(base_.get(), version);
  return {.version = version, .table_id = metadata().id, .text = FormatActions(actions_)};
}

bool Transaction::IsBlindAppend() const {
  return !reads_table_ && !actions_.metadata && actions_.removes.empty() &&
         std::ranges::all_of(actions_.transactions, IsRowMark);
}

void Transaction::Validate() const {
  const Metadata& after = metadata();
  if (!base_ || !actions_.metadata || restores_ || alters_ || actions_.removes.size() == base_->files().size()) return;
  if (!KeepsFilesValid(base_->metadata(), after)) {
    ThrowUnsupported("changing the columns of a table, or their mapping, without rewriting its rows");
  }
  RefuseNewConstraints(after, base_->metadata());
}

void Transaction::FindFilesWithoutRowIds() {
  if (!AssignsRowIds(actions_.protocol.value_or(base_ ? base_->protocol() : Protocol()))) return;
  actions_.info.keeps_row_ids = KeepsRowIds(metadata());
  // The commit that turns row tracking on adds the table's files again, with ids.
  if (base_ && KeepsRowIds(metadata()) && !KeepsRowIds(base_->metadata())) {
    reads_table_ = true;
    std::set<std::string> removed;
    for (const RemoveFile& file : actions_.removes) removed.insert(file.path);
    for (const AddFile& file : base_->files()) {
      if (!file.base_row_id && !removed.contains(file.path)) actions_.adds.emplace_back(file).data_change = false;
    }
  }
  for (size_t index = 0; index < actions_.adds.size(); ++index) {
    if (!actions_.adds[index].base_row_id) files_without_row_ids_.push_back(index);
  }
}

void Transaction::Stamp(const Snapshot* previous, Version version) {
  AssignRowIds(actions_, files_without_row_ids_, log_, previous, version);
  actions_.info.timestamp = NowMillis();
  actions_.info.is_blind_append = IsBlindAppend();
  const Protocol protocol = actions_.protocol.value_or(previous != nullptr ? previous->protocol() : Protocol());
  if (HasInCommitTimestamps(protocol, metadata())) {
    actions_.info.in_commit_timestamp = std::max(NowMillis(), previous != nullptr ? previous->timestamp() + 1 : 0);
  }
}

std::vector<storage::Place> Transaction::NeededFiles() const {
  std::vector<storage::Place> files = Concatenate(FilesNeededBy(log_.location(), actions_), other_needed_files_);
  std::ranges::sort(files, {}, &storage::Place::path);
  files.erase(std::ranges::unique(files).begin(), files.end());
  return files;
}

bool Transaction::IsBaseStillInLog() const {
  const storage::Place& table = log_.location();
  // A remote store would answer Stat from its last listing. There, a drop may also be deleting the entries after the
  // base.
  const bool may_be_dropped = !table.IsLocal() && ListLog(table, base_->version()).LastVersion() != base_->version();
  if (!may_be_dropped && base_->entry() && CommitFile(table, base_->version()).Stat() == base_->entry()) return true;
  // The base's entry may only have been touched or cleaned up. That does no harm if all later ones can be checked.
  const SnapshotPtr latest = log_.Latest();
  return latest && latest->metadata().id == base_->metadata().id && latest->version() >= base_->version() &&
         log_.ReadCommits(base_->version() + 1, latest->version());
}

bool Transaction::TryPut(const CommitGuard& guard, Version version) {
  attempted_ = version;
  const storage::PutOutcome outcome = guard.Put(version, FormatActions(actions_));
  attempted_.reset();
  may_be_committed_ = outcome != storage::PutOutcome::kTaken;
  if (outcome == storage::PutOutcome::kUnknown) ThrowUnknownOutcome(log_.location(), version);
  return may_be_committed_;
}

bool Transaction::MayBeCommitted() const try {
  return may_be_committed_ || (attempted_ && CommitFile(log_.location(), *attempted_).Exists());
} catch (const Error&) {
  // A store that does not answer may have it.
  return true;
}

CommitResult Transaction::Publish(const CommitGuard& guard, Version version) {
  const storage::Place& table = log_.location();
  const bool only_rearranges = !actions_.ChangesRows() && !actions_.metadata && actions_.transactions.empty();
  const bool read_rows = reads_table_ || !(IsBlindAppend() || only_rearranges);
  SnapshotPtr previous = base_;
  // In a cloud the log was listed a moment ago, so the first put is sent without one more look.
  for (bool looks_first = table.IsLocal();; looks_first = true) {
    std::vector<Actions> winners;
    while (auto winner = looks_first ? ReadCommit(table, version) : std::nullopt) {
      if (auto conflict = FindConflict(table, actions_, read_rows, *winner)) return {.conflict = std::move(conflict)};
      winners.push_back(std::move(winner->actions));
      ++version;
    }
    if (!winners.empty()) {
      previous = Snapshot::Replay(table, previous.get(), std::move(winners), version - 1,
                                  CommitFile(table, version - 1).Stat());
    }
    Stamp(previous.get(), version);
    if (TryPut(guard, version)) break;
  }
  return {.snapshot = Snapshot::Replay(table, previous.get(), {actions_}, version, CommitFile(table, version).Stat())};
}

CommitResult Transaction::CommitUnderGuard() {
  const Version first = base_ ? base_->version() + 1 : FirstFreeVersion(log_.location());
  const CommitGuard guard(log_, base_ ? Work::kCommit : Work::kCreate, first, NeededFiles());
  if (base_ && !IsBaseStillInLog()) return {.conflict = TableGone(log_.location())};
  if (auto conflict = guard.Check()) {
    // Another attempt would write its files anew, but it cannot bring back those of an earlier version.
    if (restores_) throw Error(ErrorCode::kDeltaVersionNotFound, conflict->message);
    return {.conflict = std::move(conflict)};
  }
  CommitResult result = Publish(guard, first);
  if (!result.snapshot) return result;
  // Other programs start to read a log at version 0 or at a checkpoint.
  if (!base_ && first > 0) {
    WriteCheckpoint(*result.snapshot, log_.database());
  } else {
    CheckpointIfDue(*result.snapshot, log_.database());
  }
  return result;
}

CommitResult Transaction::Commit() {
  Validate();
  FindFilesWithoutRowIds();
  CommitResult result = CommitUnderGuard();
  // In a cloud, the drop may have had to leave the log for the sake of this transaction.
  if (result.conflict && result.conflict->kind == ConflictKind::kTableGone && !log_.location().IsLocal())
    ClearDropped(log_.location());
  return result;
}

}  // namespace mlv::delta
