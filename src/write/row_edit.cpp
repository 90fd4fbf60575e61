#include "write/row_edit.h"

#include <utility>

#include "base/append.h"
#include "base/error.h"
#include "delta/change_feed.h"
#include "delta/deletion_vectors.h"
#include "delta/features.h"
#include "delta/rewrite_tags.h"
#include "engine/engine.h"
#include "lake/lake.h"

namespace mlv::write {
namespace {

/// Adds `more` to `addresses`, which must have none of them yet.
void AddRemovals(RowAddresses& addresses, const RowAddresses& more) {
  const int64_t expected = CountAddresses(addresses) + CountAddresses(more);
  for (const auto& [file, rows] : more) {
    if (!rows.empty()) addresses[file] |= rows;
  }
  if (CountAddresses(addresses) != expected) ThrowInternal("a row is removed twice");
}

plan::PlanPtr WithChangeType(plan::TablePtr rows, const char* change_type, const Schema& columns) {
  plan::PlanPtr scan = plan::MakeScan(std::move(rows));
  plan::Expressions values = plan::MakeReferences(scan->columns);
  values.push_back(plan::MakeString(change_type));
  return plan::MakeProject(std::move(scan), std::move(values), FieldNames(columns));
}

}  // namespace

RowAddresses CollectAddresses(engine::Engine& engine, const engine::Query& query) {
  RowAddresses addresses;
  engine.Stream(query, [&](const Row& row) { addresses[static_cast<size_t>(row[0].integer())].Add(row[1].integer()); });
  return addresses;
}

int64_t CountAddresses(const RowAddresses& addresses) {
  int64_t count = 0;
  for (const auto& [file, rows] : addresses) count += rows.size();
  return count;
}

delta::Log RowEdit::log() const { return {commit_->base()->location(), commit_->lake().database()}; }

plan::TablePtr RowEdit::RowsOf(std::vector<delta::AddFile> files) const {
  const delta::SnapshotPtr& base = commit_->base();
  return std::make_shared<engine::DeltaSource>(std::vector{base->location().name()}, base, std::move(files));
}

std::vector<delta::AddFile> RowEdit::FilesAt(const RowAddresses& addresses) const {
  std::vector<delta::AddFile> files;
  files.reserve(addresses.size());
  for (const auto& [file, rows] : addresses) {
    files.push_back(delta::WithOnlyRows(log(), commit_->base()->files().at(file), rows));
  }
  return files;
}

void RowEdit::Remove(const RowAddresses& addresses, EditKind kind) {
  if (CountAddresses(addresses) > 0) AddRemovals(removed_[kind], addresses);
}

engine::WriteResult RowEdit::Add(const engine::Query& rows, const std::vector<engine::RowCheck>& checks, EditKind kind,
                                 RowIds ids) {
  engine::WriteResult written = commit_->Write(rows, checks, {}, ids);
  if (!written.files.empty()) Append(added_[kind], written.files);
  return written;
}

void RowEdit::Finish() {
  commit_->transaction().MarkTableRead();
  const bool splits_files = RemoveRows();
  // Without change files, readers of the feed take added files for inserted rows, and removed ones for deleted rows.
  const bool updates = removed_.contains(EditKind::kUpdate) || added_.contains(EditKind::kUpdate);
  if (delta::HasChangeFeed(commit_->base()->metadata()) && (splits_files || updates)) WriteChangeFiles();
}

bool RowEdit::RemoveRows() {
  const delta::Snapshot& base = *commit_->base();
  delta::Transaction& transaction = commit_->transaction();
  RowAddresses all;
  for (const auto& [kind, addresses] : removed_) AddRemovals(all, addresses);
  const bool by_vector = delta::AllowsDeletionVectors(base.protocol(), base.metadata());
  std::vector<delta::AddFile> survivors;
  std::vector<delta::RowSet> going;
  std::vector<delta::RowSet> staying;
  std::vector<delta::RowSet> deleted;
  for (const auto& [position, rows] : all) {
    const delta::AddFile& file = base.files().at(position);
    const delta::RowSet stored = delta::RowSet::All(delta::CountStoredRows(log(), file));
    const delta::RowSet live = stored - delta::ReadDeletedRows(base.location(), file);
    const delta::RowSet kept = live - rows;
    if (kept.size() != live.size() - rows.size()) ThrowInternal("a row to remove is not in " + file.path);
    if (by_vector || kept.empty()) transaction.Remove(file);
    if (kept.empty()) continue;
    survivors.push_back(file);
    going.push_back(rows);
    staying.push_back(kept);
    deleted.push_back(stored - kept);
  }
  if (survivors.empty()) return false;
  if (!by_vector) {
    Rewrite(survivors, staying, going);
    return true;
  }
  const delta::WrittenVectors written = delta::WriteDeletionVectors(base.location(), deleted);
  commit_->Own(written.file);
  for (size_t i = 0; i < survivors.size(); ++i) {
    transaction.Add({delta::WithDeletionVector(log(), survivors[i], written.vectors[i])});
  }
  return true;
}

void RowEdit::Rewrite(const std::vector<delta::AddFile>& files, const std::vector<delta::RowSet>& kept_rows,
                      const std::vector<delta::RowSet>& removed_rows) {
  std::vector<delta::AddFile> rests;
  rests.reserve(files.size());
  for (const delta::AddFile& file : files) rests.push_back(delta::WithOnlyRows(log(), file, kept_rows[rests.size()]));
  std::vector<delta::AddFile> copies = commit_->Copy(std::move(rests));
  std::vector<delta::Properties> tags = delta::TagRewrite(removed_rows, copies);
  for (size_t i = 0; i < files.size(); ++i) commit_->transaction().Remove(files[i], true, std::move(tags[i]));
  commit_->transaction().Add(std::move(copies));
}

// The added rows are read back from their files, since their query might not give the same rows twice.
void RowEdit::WriteChangeFiles() {
  const delta::Snapshot& base = *commit_->base();
  const engine::WriteTarget target{.location = base.location().Child(delta::kChangeDataFolder),
                                   .metadata = delta::ChangeFileMetadata(base.metadata())};
  std::vector<plan::PlanPtr> parts;
  for (const auto& [kind, addresses] : removed_) {
    const char* change_type = kind == EditKind::kUpdate ? "update_preimage" : "delete";
    parts.push_back(WithChangeType(RowsAt(addresses), change_type, target.schema()));
  }
  for (const auto& [kind, files] : added_) {
    const char* change_type = kind == EditKind::kUpdate ? "update_postimage" : "insert";
    parts.push_back(WithChangeType(RowsOf(files), change_type, target.schema()));
  }
  const plan::PlanPtr changes = plan::MakeUnionAll(parts);
  for (const delta::AddFile& file : commit_->WriteFiles({.plan = changes}, {}, target).files) {
    commit_->transaction().AddChangeFile(delta::AsChangeFile(file));
  }
}

}  // namespace mlv::write
