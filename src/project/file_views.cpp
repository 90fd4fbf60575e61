#include "project/file_views.h"

#include <fmt/format.h>

#include <optional>

#include "base/text.h"
#include "ingest/folder/forgetting.h"
#include "ingest/folder/settings.h"
#include "lake/record.h"
#include "state/ingested_rows.h"

namespace mlv::project {

plan::TablePtr FindIngestedRows(lake::Lake& lake, const lake::ObjectPtr& stored, const lake::Definition& definition) {
  if (!definition.files || !stored || !stored->snapshot || !stored->definition) return nullptr;
  if (stored->definition->files != definition.files || stored->definition->settings != definition.settings)
    return nullptr;
  const std::optional<lake::Record> record = lake::ReadRecord(*stored->snapshot);
  return record && record->ingested && state::IsIntact(stored->place, *record->ingested)
             ? state::RequireIngestedRows(lake, *stored)
             : nullptr;
}

std::vector<std::string> WarnOfLostFiles(lake::Lake& lake, const lake::Object& borrowed) {
  std::vector<state::IngestedFile> lost;
  try {
    lost = ingest::FindSoleCopies(lake, borrowed);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return {fmt::format("{} must read its files again: {}", borrowed.name.ToString(), error.what())};
  }
  if (lost.empty()) return {};
  return {
      fmt::format("{} must read its files again, so it will lack the rows of {} that it no longer finds, such as {}",
                  borrowed.name.ToString(), Counted(std::ssize(lost), "file"), lost.front().path)};
}

}  // namespace mlv::project
