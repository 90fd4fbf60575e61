#include "ingest/folder/holdings.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "base/value_text.h"
#include "delta/log.h"
#include "ingest/folder/settings.h"
#include "lake/taken_rows.h"

namespace mlv::ingest {
namespace {

/// Whether the view is APPEND_ONLY, or was at its last refresh.
bool WasAppendOnly(lake::Lake& lake, const lake::Object& view, const std::optional<lake::Record>& record,
                   bool is_single_file) {
  const auto is_append_only = [&](const delta::Properties& properties) {
    return ModesOf(properties).RefreshOf(is_single_file) == FolderMode::kAppendOnly;
  };
  if (is_append_only(view.properties)) return true;
  if (!record) return false;
  // The commit that names the record may itself have changed the mode, if it only described the view anew.
  for (const delta::Version version : {record->base_version, record->base_version + 1}) {
    try {
      if (version >= 0 &&
          is_append_only(delta::Log(view.place, lake.database()).AtVersion(version)->metadata().properties))
        return true;
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kDeltaVersionNotFound) throw;
    }
  }
  return false;
}

std::optional<std::vector<lake::TakenFile>> ReadList(const storage::Place& view, const lake::Taken& taken) {
  const storage::Place list = lake::FolderOfTaken(view).Child(taken.list);
  const std::string text = list.Read().value_or("");
  try {
    return lake::DecodeTakenFiles(text, list.path());
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// For entries that have only a path and a hash, the cache tells where the last refresh saw each file.
void AddWhereabouts(std::vector<lake::TakenFile>& files, std::map<std::string, lake::TakenFile> last_seen) {
  const auto adopt = [](lake::TakenFile& file, const lake::TakenFile& seen) {
    file.seen_at = seen.path;
    file.modified_micros = ParseInteger(seen.stamp.substr(0, seen.stamp.find(' '))).value_or(0);
  };
  std::multimap<lake::Digest, lake::TakenFile*> elsewhere;
  for (lake::TakenFile& file : files) {
    const auto seen = last_seen.extract(file.seen_at);
    if (file.modified_micros != 0) continue;
    file.sets_types = true;
    if (!seen) {
      elsewhere.emplace(file.bytes, &file);
    } else if (seen.mapped().bytes == file.bytes) {
      adopt(file, seen.mapped());
    }
  }
  for (const auto& [path, seen] : last_seen) {
    if (const auto moved = elsewhere.extract(seen.bytes)) adopt(*moved.mapped(), seen);
  }
}

}  // namespace

Holdings ReadHoldings(lake::Lake& lake, const lake::Object& view, const FileHashes& hashes, bool is_single_file) {
  const std::optional<lake::Record> record = lake::ReadRecord(*view.RequireSnapshot());
  Holdings holdings;
  if (record && record->taken) {
    const lake::Taken& taken = *record->taken;
    holdings.has_rows = lake::AreIntact(lake::FolderOfTaken(view.place), taken.files);
    if ((holdings.manifest = lake::ReadManifest(view.place, taken))) {
      holdings.is_recovered = !lake::FolderOfTaken(view.place).Child(taken.list).Exists();
    } else if (std::optional<std::vector<lake::TakenFile>> files = ReadList(view.place, taken)) {
      AddWhereabouts(*files, hashes.cached());
      if (WasAppendOnly(lake, view, record, is_single_file)) {
        for (lake::TakenFile& file : *files) file.is_held = true;
      }
      holdings.manifest = {.taken = taken, .files = std::move(*files)};
      if (view.definition) holdings.manifest->reading = SettingsOf(*view.definition, view.properties).reading;
      holdings.lacks_manifest = true;
    }
    if (holdings.manifest && holdings.has_rows) return holdings;
    // A refresh that has committed since has deleted what this record names, so nothing is lost. Asking for a repair
    // makes the caller try to commit, and so find that it must start again.
    if (const delta::SnapshotPtr latest = lake.ReadLatest(view.place);
        latest && latest->version() > view.snapshot->version()) {
      holdings = ReadHoldings(lake, *lake::MakeObject(lake, view.name, latest), hashes, is_single_file);
      holdings.is_recovered = true;
      return holdings;
    }
  }
  if (std::optional<lake::Manifest> recovered = lake::RecoverManifest(view.place))
    return {.manifest = std::move(recovered), .has_rows = true, .is_recovered = true};
  holdings.may_hold_data = !holdings.manifest && WasAppendOnly(lake, view, record, is_single_file);
  return holdings;
}

void RefuseLostHoldings(const lake::ObjectName& view) {
  throw Error({.code = ErrorCode::kDataAtRisk,
               .message = fmt::format("the list of the files that {} has taken is missing or damaged, and reading the "
                                      "folder again would lose the rows of any that are gone",
                                      view.Quoted()),
               .hint = fmt::format("Nothing was changed. Bring back _mlv and _mlv_taken in the view's folder from a "
                                   "backup. Or copy the rows that you need to a table, and start again from the files "
                                   "that are there with: {}",
                                   ForgetStatement(view, "ALL FILES"))});
}

std::string ForgetStatement(const lake::ObjectName& view, std::string_view what) {
  return fmt::format("ALTER MATERIALIZED LAKE VIEW {}.{} FORGET {}", QuoteIfNeeded(view.schema),
                     QuoteIfNeeded(view.name), what);
}

}  // namespace mlv::ingest
