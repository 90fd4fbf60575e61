#include "refresh/partials_files.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "engine/embedded/row_bytes.h"
#include "engine/index/index_cache.h"
#include "lake/lake.h"

namespace mlv::refresh {
namespace {

storage::Place FolderOfPartials(const write::StagedCommit& commit) {
  return state::FolderOf(commit.folder(), state::kPartialAggregates);
}

Schema NumberedColumns(const plan::Columns& columns) {
  Schema schema;
  for (const plan::Column& column : columns)
    schema.push_back({.name = fmt::format("c{}", schema.size()), .type = column.type});
  return schema;
}

}  // namespace

PartialsFiles::PartialsFiles(write::StagedCommit& commit, std::string key, plan::Columns columns,
                             const std::vector<lake::StoredPartials>& stored)
    : commit_(commit),
      key_(std::move(key)),
      columns_(std::move(columns)),
      store_(commit.lake(), FolderOfPartials(commit), state::kPartialAggregates, NumberedColumns(columns_)) {
  const auto old = std::ranges::find(stored, key_, &lake::StoredPartials::key);
  if (old != stored.end() && state::AreIntact(FolderOfPartials(commit), old->files)) files_ = old->files;
}

plan::PlanPtr PartialsFiles::Read(engine::RowAddress address) const {
  const plan::TablePtr table = store_.Read(files_.value(), address);
  plan::Columns columns = columns_;
  while (columns.size() < table->schema().size()) columns.push_back(plan::NewColumn("address", TypeId::kLong));
  return plan::MakePlan(plan::Scan{table}, std::move(columns));
}

void PartialsFiles::ReplaceAll(const plan::PlanPtr& rows) {
  files_ = store_.Append({.plan = rows}, commit_.engine(), state::OwnedBy(commit_));
}

void PartialsFiles::Replace(const incremental::TouchedGroups& groups) {
  const plan::Columns address(groups.removed->columns.begin() + std::ssize(columns_), groups.removed->columns.end());
  engine::Engine& engine = commit_.engine();
  const state::FileOwner owner = state::OwnedBy(commit_);
  const write::RowAddresses rows =
      write::CollectAddresses(engine, {.plan = plan::MakeSelection(groups.removed, address), .is_step = true});
  files_ = store_.Merge(store_.Remove(files_.value(), rows, owner), engine, owner);
  Append(*files_, store_.Append({.plan = groups.added}, engine, owner));
}

bool AreStorable(const plan::Columns& columns) {
  return std::ranges::all_of(columns, [](const plan::Column& column) {
    return engine::HasByteForm(column.type.Is(TypeId::kArray) ? column.type.element() : column.type);
  });
}

void DropIndexesOfPartials(write::StagedCommit& commit, const std::vector<lake::StoredPartials>& before,
                           const std::vector<lake::StoredPartials>& after) {
  std::set<std::string> kept;
  for (const lake::StoredPartials& partials : after) kept.merge(state::NamesOf(partials.files));
  const auto is_lost = [&](const lake::StateFile& file) {
    return file.rows >= commit.engine().thresholds().indexed_file_rows && !kept.contains(file.name);
  };
  if (std::ranges::any_of(before, [&](const auto& partials) { return std::ranges::any_of(partials.files, is_lost); }))
    engine::IndexCache(commit.lake().database(), FolderOfPartials(commit)).Clear();
}

}  // namespace mlv::refresh
