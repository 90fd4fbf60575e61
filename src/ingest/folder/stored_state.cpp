#include "ingest/folder/stored_state.h"

#include <fmt/format.h>

#include <map>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "delta/log.h"
#include "lake/lake.h"
#include "state/ingested_rows.h"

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

std::optional<std::vector<state::IngestedFile>> ReadList(const storage::Place& folder,
                                                         const lake::IngestedRows& ingested) {
  const storage::Place list = folder.Child(ingested.list);
  const std::string text = list.Read().value_or("");
  try {
    return state::DecodeIngestedFiles(text, list.path());
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Completes entries that have only a path and a hash with where the last refresh saw each file, as the cache tells.
void AddLastSeen(std::vector<state::IngestedFile>& files, std::map<std::string, state::IngestedFile> last_seen) {
  const auto adopt = [](state::IngestedFile& file, const state::IngestedFile& seen) {
    file.seen_at = seen.path;
    file.modified_micros = ParseInteger(seen.stamp.substr(0, seen.stamp.find(' '))).value_or(0);
  };
  std::multimap<state::Digest, state::IngestedFile*> elsewhere;
  for (state::IngestedFile& file : files) {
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

/// Adds what a bare list of files does not say.
void CompleteManifest(state::Manifest& manifest, const lake::Object& view, const FolderSettings& settings,
                      bool was_append_only) {
  for (state::IngestedFile& file : manifest.files) file.is_held = file.is_held || was_append_only;
  if (view.definition)
    manifest.options_hash =
        settings.query ? settings.options_hash : SettingsOf(*view.definition, view.properties).options_hash;
}

}  // namespace

StoredState ReadStoredState(lake::Lake& lake, const lake::Object& view, const FolderSettings& settings,
                            const FileHashes& hashes, bool is_single_file) {
  const std::optional<lake::Record> record = lake::ReadRecord(*view.RequireSnapshot());
  const storage::Place folder = state::FolderOfIngested(view.place, settings.slot);
  const auto was_append_only = [&] {
    return settings.query ? settings.flow.has_value() : WasAppendOnly(lake, view, record, is_single_file);
  };
  StoredState stored_state;
  // The slot is new, so whatever its folder has is left over from a refresh that failed.
  if (settings.query && record && !record->ingested.contains(settings.slot)) return stored_state;
  if (record && record->ingested.contains(settings.slot)) {
    const lake::IngestedRows& ingested = record->ingested.at(settings.slot);
    stored_state.has_rows = state::AreIntact(folder, ingested.files);
    stored_state.manifest = state::ReadManifest(folder, ingested);
    if (stored_state.manifest) {
      stored_state.is_recovered = !folder.Child(ingested.list).Exists();
    } else if (std::optional<std::vector<state::IngestedFile>> files = ReadList(folder, ingested)) {
      AddLastSeen(*files, hashes.cached());
      stored_state.manifest = {.ingested = ingested, .files = std::move(*files)};
      CompleteManifest(*stored_state.manifest, view, settings, was_append_only());
      stored_state.lacks_manifest = true;
    }
    if (stored_state.manifest && stored_state.has_rows) return stored_state;
    // A refresh that has committed since has deleted what this record names, so nothing is lost. Asking for a repair
    // makes the caller try to commit, and so find that it must start again.
    if (const delta::SnapshotPtr latest = lake.ReadLatest(view.place);
        latest && latest->version() > view.snapshot->version()) {
      stored_state =
          ReadStoredState(lake, *lake::MakeObject(lake, view.name, latest), settings, hashes, is_single_file);
      stored_state.is_recovered = true;
      return stored_state;
    }
  }
  if (std::optional<state::Manifest> recovered = state::RecoverManifest(folder))
    return {.manifest = std::move(recovered), .has_rows = true, .is_recovered = true};
  stored_state.may_hold_data = !stored_state.manifest && was_append_only();
  return stored_state;
}

void RefuseLostState(const lake::ObjectName& view) {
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
