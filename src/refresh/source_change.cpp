#include "refresh/source_change.h"

#include <fmt/format.h>

#include "base/text.h"
#include "delta/statistics.h"
#include "lake/documents.h"
#include "lake/hashes.h"

namespace mlv::refresh {
namespace {

std::string DescribeRows(const delta::TableChange& change) {
  if (!change.from_feed.empty())
    return "changed, with " + Counted(std::ssize(change.from_feed), "file") + " in its change feed";
  const std::string added = Counted(delta::EstimateRows(change.added), "row");
  const int64_t removed = delta::EstimateRows(change.removed);
  if (change.removed.empty()) return "gained " + added;
  if (change.added.empty()) return "lost " + Counted(removed, "row");
  return fmt::format("had {} written and {} removed", added, WithThousands(removed));
}

/// Fills in the description, and the rows if the view can follow them. Leaves both empty if nothing changed.
void ReadChangedRows(lake::Lake& lake, const lake::BoundView& view, const lake::Object& source,
                     const lake::SourceVersion& recorded, SourceChange& change) {
  auto read = delta::ReadChange(delta::Log(source.place, lake.database()), recorded.table_id, recorded.version,
                                source.snapshot);
  if (const auto* unknown = std::get_if<delta::UnknownChange>(&read)) {
    change.description = unknown->description;
    return;
  }
  auto& rows = std::get<delta::TableChange>(read);
  if (HasOtherHistory(recorded, *rows.before)) {
    change.description = DescribeOtherHistory(recorded);
    return;
  }
  for (const size_t column : view.columns_read.at(source.name)) {
    if (rows.is_column_stable[column]) continue;
    change.description =
        fmt::format("stores its column {} in a new way", Quote(source.snapshot->schema()[column].name));
    return;
  }
  if (rows.empty()) return;
  change.description = DescribeRows(rows);
  change.rows = std::move(rows);
}

}  // namespace

std::string DescribeOtherHistory(const lake::SourceVersion& recorded) {
  return fmt::format(
      "has another version {} than the one that was read, as when a backup is put back or a commit is overwritten",
      recorded.version);
}

lake::SourceVersion VersionOf(const lake::BoundView& view, const lake::Object& source) {
  Schema read;
  for (const size_t column : view.columns_read.at(source.name)) {
    const Field& field = source.snapshot->schema()[column];
    read.push_back({.name = field.name, .type = field.type});
  }
  return {.name = source.name,
          .table_id = source.snapshot->metadata().id,
          .version = source.snapshot->version(),
          .schema_hash = lake::HashSchema(read),
          .definition_hash = source.definition ? lake::HashText(lake::MeaningOf(*source.definition)) : "",
          .location = source.OutsideLocation(),
          .version_hash = lake::HashVersion(*source.snapshot)};
}

SourceChange FindChange(lake::Lake& lake, const lake::BoundView& view, const lake::Object& source,
                        const lake::SourceVersion* recorded) {
  SourceChange change{.name = source.name, .current_version = source.snapshot->version(), .changed = true};
  if (recorded != nullptr) change.recorded_version = recorded->version;
  const lake::SourceVersion current = VersionOf(view, source);
  if (recorded == nullptr) {
    change.description = "is not on record as read";
  } else if (current.table_id != recorded->table_id) {
    change.description = "was replaced by another table";
  } else if (current.location != recorded->location) {
    change.description = "is now read from another location";
  } else if (current.definition_hash != recorded->definition_hash) {
    change.description = "has a new definition";
  } else if (current.schema_hash != recorded->schema_hash) {
    change.description = "has other columns";
  } else if (current.version != recorded->version) {
    ReadChangedRows(lake, view, source, *recorded, change);
  } else if (HasOtherHistory(*recorded, *source.snapshot)) {
    change.description = DescribeOtherHistory(*recorded);
  }
  if (change.description.empty()) {
    change.changed = false;
    change.description =
        change.recorded_version == change.current_version ? "unchanged" : "its new commits change no rows";
  }
  change.needs_rebuild = change.changed && !change.rows && !view.parents.contains(source.name);
  return change;
}

}  // namespace mlv::refresh
