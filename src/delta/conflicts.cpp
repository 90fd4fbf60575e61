#include "delta/conflicts.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "delta/log_files.h"
#include "delta/paths.h"

namespace mlv::delta {
namespace {

bool ShareApplication(const Actions& left, const Actions& right) {
  std::set<std::string_view> ids;
  for (const AppTransaction& action : right.transactions) ids.insert(action.app_id);
  return std::ranges::any_of(left.transactions,
                             [&](const AppTransaction& action) { return ids.contains(action.app_id); });
}

bool TouchesRemovedFile(const storage::Place& table, const Actions& actions, const Actions& winner) {
  std::set<std::string> removed;
  for (const RemoveFile& file : actions.removes) removed.insert(FileKey(table, file.path, std::nullopt));
  // A change of metadata may add the table's own files again.
  for (const AddFile& file : actions.adds) {
    if (actions.metadata && !file.data_change) removed.insert(FileKey(table, file.path, std::nullopt));
  }
  return std::ranges::any_of(winner.removes, [&](const RemoveFile& file) {
    return removed.contains(FileKey(table, file.path, std::nullopt));
  });
}

}  // namespace

std::optional<Conflict> FindConflict(const storage::Place& table, const Actions& actions, bool read_rows,
                                     const Commit& winner) {
  const auto conflict = [&](ConflictKind kind, std::string_view verb) {
    return Conflict{
        .kind = kind,
        .message = fmt::format("another writer {} the table at {} in version {}", verb, table.path(), winner.version)};
  };
  if (IsTombstone(winner)) return TableGone(table);
  if (winner.version == 0) return conflict(ConflictKind::kTableExists, "created");
  if (winner.actions.metadata || winner.actions.protocol) {
    return conflict(ConflictKind::kMetadataChanged, "changed the definition of");
  }
  if (ShareApplication(actions, winner.actions))
    return conflict(ConflictKind::kSameApplication, "did the same work on");
  if (read_rows && winner.actions.ChangesRows()) return conflict(ConflictKind::kRowsChanged, "changed the rows of");
  if (TouchesRemovedFile(table, actions, winner.actions)) {
    return conflict(ConflictKind::kRowsChanged, "rewrote files of");
  }
  return std::nullopt;
}

Conflict TableGone(const storage::Place& table) {
  return {.kind = ConflictKind::kTableGone,
          .message = fmt::format("the table at {} was dropped, moved or replaced meanwhile", table.path())};
}

}  // namespace mlv::delta
