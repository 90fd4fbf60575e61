#include "project/file_views.h"

#include <fmt/format.h>

#include <optional>

#include "base/text.h"
#include "ingest/folder/forgetting.h"
#include "ingest/folder/settings.h"
#include "lake/record.h"
#include "state/ingested_rows.h"

namespace mlv::project {

void ReuseIngestedRows(lake::Catalog& catalog, const lake::ObjectPtr& stored, refresh::NewView& view) {
  const lake::Definition& definition = view.bound.definition;
  if (!definition.files || !stored || !stored->snapshot || !stored->definition) return;
  if (stored->definition->files != definition.files || stored->definition->settings != definition.settings) return;
  const view::Holdings holdings = view::HoldingsOf(catalog, *stored);
  if (holdings.ingested.contains("") &&
      state::IsIntact(state::FolderOfIngested(stored->place), holdings.record.value().ingested.at("")))
    view.fetched.holdings.ingested = holdings.ingested;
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
