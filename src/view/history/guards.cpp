#include "view/history/guards.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "lake/lake.h"
#include "state/store.h"

namespace mlv::view {
namespace {

[[noreturn]] void ThrowDataAtRisk(std::string message, const std::string& remedy) {
  throw Error(
      {.code = ErrorCode::kDataAtRisk, .message = std::move(message), .hint = "Nothing was changed. " + remedy});
}

void RefuseChangedRows(lake::Lake& lake, const lake::Object& view, const lake::Record& record) {
  if (lake::IsUntouchedSince(record, *view.snapshot, lake.database())) return;
  ThrowDataAtRisk(
      fmt::format("another program has changed the rows or columns of {}, and they are the only copy of its history",
                  view.name.Quoted()),
      fmt::format("If that was a mistake, have that program restore version {}. If it was meant, go on from the rows "
                  "as they are with: {}",
                  record.base_version + 1, AlterStatement(view, "ACCEPT ROWS")));
}

}  // namespace

void RequireIntactHistory(lake::Lake& lake, const lake::Object& view, const std::optional<lake::Record>& record) {
  if (!view.definition && record && record->history)
    ThrowDataAtRisk(fmt::format("the definition of the streaming table {} is damaged", view.name.Quoted()),
                    "Bring back its log from a backup, or copy the rows that you need and drop it.");
  if (!view.definition || !view.definition->keeps_history()) return;
  if (view.definition->freeze) {
    if (record) RefuseChangedRows(lake, view, *record);
    return;
  }
  if (!record || !record->history) {
    ThrowDataAtRisk(
        fmt::format("the record of how far {} has read its streams is missing or damaged", view.name.Quoted()),
        fmt::format(
            "Bring back _mlv in the table's folder from a backup. Or keep its rows and say where to go on, with: {}",
            AlterStatement(view, "RESTART FROM NOW")));
  }
  if (record->history->kept.empty()) RefuseChangedRows(lake, view, *record);
  for (const lake::KeptRows& kept : record->history->kept) {
    if (state::AreIntact(state::FolderOf(view.place, state::kKeptRows), kept.files)) continue;
    // A refresh that has committed since may have merged those files, and then this one loses the race anyway.
    if (const delta::SnapshotPtr latest = lake.ReadLatest(view.place);
        latest && latest->version() > view.snapshot->version())
      return;
    ThrowDataAtRisk(
        fmt::format("files with the history of {} are missing or damaged", view.name.Quoted()),
        fmt::format("Bring back {} in the table's folder from a backup. Or copy the rows that you need, and start "
                    "again from what the sources have now with: {}",
                    state::kKeptRows.folder, AlterStatement(view, "FORGET HISTORY")));
  }
}

bool HasTakenRows(const lake::Object& table) {
  const std::optional<lake::Record> record = lake::ReadRecord(*table.RequireSnapshot());
  if (!record || !record->history || record->history->kept.empty()) return !table.snapshot->files().empty();
  return std::ranges::any_of(record->history->kept, [](const lake::KeptRows& kept) { return !kept.files.empty(); });
}

bool HasHistory(const lake::Object& object) {
  return object.snapshot && object.definition && object.definition->keeps_history() && HasTakenRows(object);
}

std::string AlterStatement(const lake::Object& view, std::string_view action) {
  const bool is_streaming = view.definition && view.definition->is_streaming;
  return fmt::format("ALTER {} {} {}", is_streaming ? "STREAMING TABLE" : "MATERIALIZED LAKE VIEW", view.name.ToSql(),
                     action);
}

void RefuseOtherHistory(const lake::ObjectName& view, std::string_view how) {
  ThrowDataAtRisk(fmt::format("{} has history that its sources may no longer give, and this definition would {}",
                              view.Quoted(), how),
                  "Give the new table another name. Or, to give that history up, drop this one first.");
}

void RefuseStreamOutsideFlow() {
  throw Error({.code = ErrorCode::kInvalidQuery,
               .message = "a materialized view cannot read a stream",
               .hint = "Leave out STREAM, to follow the source as it is. Or write CREATE STREAMING TABLE, to keep "
                       "every row that it ever had.",
               .holds_on_spark = true});
}

}  // namespace mlv::view
