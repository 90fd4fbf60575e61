#include "write/dropped.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/clock.h"
#include "base/text.h"
#include "base/uuid.h"
#include "base/value_text.h"
#include "delta/drop.h"
#include "delta/notices.h"
#include "delta/properties.h"
#include "delta/transaction.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/record.h"

namespace mlv::write {

storage::Place FolderOfDrops(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("dropped"); }

namespace {

/// The folder <time of the drop>_<time of expiry>_<random id>, which holds <schema>/<name>.
struct Drop {
  storage::Place folder;
  int64_t dropped_millis = 0;
  int64_t expires_millis = 0;

  bool HasExpired() const { return expires_millis <= NowMillis(); }
};

std::vector<Drop> ListDrops(const lake::Lake& lake) {
  std::vector<Drop> drops;
  for (const storage::Entry& entry : FolderOfDrops(lake).List()) {
    const std::vector<std::string_view> words = Split(entry.name, '_');
    if (!entry.is_folder || entry.is_link || words.size() != 3) continue;
    const std::optional<int64_t> dropped = ParseInteger(words[0]);
    const std::optional<int64_t> expires = ParseInteger(words[1]);
    if (dropped && expires) drops.push_back({FolderOfDrops(lake).Child(entry.name), *dropped, *expires});
  }
  return drops;
}

// Returns the table's folder within the drop, or nothing once the table has been brought back.
std::optional<storage::Place> FindTableFolder(const Drop& drop) {
  storage::Place folder = drop.folder;
  for (int depth = 0; depth < 2; ++depth) {
    const std::vector<storage::Entry> entries = folder.List();
    const auto child = std::ranges::find_if(
        entries, [](const storage::Entry& entry) { return entry.is_folder && lake::IsValidNamePart(entry.name); });
    if (child == entries.end() || child->is_link) return std::nullopt;
    folder = folder.Child(child->name);
  }
  return folder;
}

lake::ObjectPtr ReadDropped(lake::Lake& lake, const storage::Place& folder) {
  const std::optional<delta::TableHead> head = delta::ReadHead(delta::Log(folder, lake.database()));
  if (!head) return nullptr;
  if (head->snapshot) return lake::MakeObject(lake, lake::NameOfFolder(folder), head->snapshot);
  const lake::ObjectKind kind =
      lake::HasRecords(folder) ? lake::ObjectKind::kMaterializedView : lake::ObjectKind::kTable;
  return std::make_shared<const lake::Object>(
      lake::Object{.name = lake::NameOfFolder(folder), .kind = kind, .place = folder});
}

}  // namespace

std::optional<storage::Place> FolderForDropped(const lake::Lake& lake, const lake::Object& table,
                                               int64_t least_millis) {
  const int64_t retention = std::max(
      least_millis, delta::TombstoneRetention(table.snapshot ? table.snapshot->metadata() : delta::Metadata()));
  if (retention <= 0) return std::nullopt;
  const int64_t now = NowMillis();
  const int64_t expires = now + std::min(retention, delta::kNeverExpires - now);
  return FolderOfDrops(lake).Child(
      fmt::format("{}_{}_{}/{}/{}", now, expires, NewUuid(), table.name.schema, table.name.name));
}

std::vector<DroppedTable> ListDropped(lake::Lake& lake) {
  std::vector<DroppedTable> tables;
  for (const Drop& drop : ListDrops(lake)) {
    const std::optional<storage::Place> folder = drop.HasExpired() ? std::nullopt : FindTableFolder(drop);
    if (lake::ObjectPtr object = folder ? ReadDropped(lake, *folder) : nullptr)
      tables.push_back({std::move(object), drop.dropped_millis, drop.expires_millis});
  }
  std::ranges::stable_sort(tables, std::greater(), &DroppedTable::dropped_millis);
  return tables;
}

void DeleteExpiredDrops(lake::Lake& lake) {
  for (const Drop& drop : ListDrops(lake)) {
    if (!drop.HasExpired()) continue;
    if (const std::optional<storage::Place> folder = FindTableFolder(drop)) {
      // The tombstone decides between this and an UNDROP that began in time.
      const delta::Log log(*folder, lake.database());
      if (const std::optional<delta::TableHead> head = delta::ReadHead(log)) delta::DropTable(log, head->id);
      delta::ClearDropped(*folder);
      if (!delta::ListNotices(*folder).empty()) continue;
    }
    drop.folder.DeleteFolder();
  }
}

}  // namespace mlv::write
