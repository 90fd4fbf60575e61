#include "state/ingested_files.h"

#include "base/json.h"
#include "lake/definition.h"
#include "lake/record_json.h"
#include "state/store.h"

namespace mlv::state {
namespace {

constexpr std::string_view kManifestPrefix = "manifest-of-";

// A view may have very many files, so an entry leaves out default values.
Json DetailsToJson(const IngestedFile& file) {
  Json json = Json::object();
  for (const Digest& part : file.unpacked) json["unpacked"].push_back({part.size, part.hash});
  if (!file.seen_at.empty() && file.seen_at != file.path) json["seenAt"] = file.seen_at;
  if (file.modified_micros != 0) json["modified"] = file.modified_micros;
  if (file.is_gone) json["gone"] = true;
  if (file.is_held) json["held"] = true;
  if (file.sets_types) json["setsTypes"] = true;
  return json;
}

Digest DigestAt(const Json& list, size_t index) {
  return {.size = list.at(index).get<int64_t>(), .hash = list.at(index + 1).get<std::string>()};
}

IngestedFile IngestedFileFromJson(const Json& json) {
  IngestedFile file{
      .path = json.at(0).get<std::string>(), .bytes = DigestAt(json, 1), .stamp = json.at(3).get<std::string>()};
  file.seen_at = file.path;
  if (json.size() == 4) return file;
  const Json& details = json.at(4);
  for (const Json& part : details.value("unpacked", Json::array())) file.unpacked.push_back(DigestAt(part, 0));
  file.seen_at = details.value("seenAt", file.path);
  file.modified_micros = details.value("modified", int64_t{0});
  file.is_gone = details.value("gone", false);
  file.is_held = details.value("held", false);
  file.sets_types = details.value("setsTypes", false);
  return file;
}

Json FileListToJson(const std::vector<IngestedFile>& files) {
  Json list = Json::array();
  for (const IngestedFile& file : files) {
    list.push_back({file.path, file.bytes.size, file.bytes.hash, file.stamp});
    if (Json details = DetailsToJson(file); !details.empty()) list.back().push_back(std::move(details));
  }
  return list;
}

std::vector<IngestedFile> FileListFromJson(const Json& list) {
  std::vector<IngestedFile> files;
  for (const Json& file : list.get_ref<const Json::array_t&>()) files.push_back(IngestedFileFromJson(file));
  return files;
}

std::optional<Manifest> ManifestFromJson(const Json& json) {
  if (NumberAt(json, "format") != lake::kFormatVersion) return std::nullopt;
  Manifest manifest{.ingested = lake::IngestedFromJson(json.at("taken")),
                    .files = FileListFromJson(json.at("files")),
                    .options_hash = TextAt(json, "reading"),
                    .passed_over = json.at("passedOver").get<std::vector<std::string>>()};
  if (json.contains("untyped")) manifest.untyped = json.at("untyped").get<std::set<std::string>>();
  for (const Json& file : json.value("setAside", Json::array()))
    manifest.set_aside.push_back({.path = TextAt(file, "path"),
                                  .bytes = Digest{NumberAt(file, "size"), TextAt(file, "hash")},
                                  .fault = TextAt(file, "fault")});
  return manifest;
}

std::optional<Manifest> ReadManifestFile(const storage::Place& file) {
  const std::optional<std::string> text = file.Read();
  try {
    return text ? Decode(*text, file.path(), ManifestFromJson) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::string EncodeIngestedFiles(const std::vector<IngestedFile>& files) { return Dump(FileListToJson(files)); }

std::vector<IngestedFile> DecodeIngestedFiles(std::string_view text, std::string_view origin) {
  return Decode(text, origin, FileListFromJson);
}

storage::Place ManifestFile(const storage::Place& folder, const lake::IngestedRows& ingested) {
  return folder.Child(std::string(kManifestPrefix) + ingested.list);
}

void WriteManifest(const storage::Place& folder, const Manifest& manifest) {
  Json json{{"format", lake::kFormatVersion},
            {"taken", lake::IngestedToJson(manifest.ingested)},
            {"reading", manifest.options_hash},
            {"passedOver", manifest.passed_over},
            {"files", FileListToJson(manifest.files)}};
  if (manifest.untyped) json["untyped"] = *manifest.untyped;
  for (const BadFile& file : manifest.set_aside)
    json["setAside"].push_back(
        {{"path", file.path}, {"size", file.bytes.size}, {"hash", file.bytes.hash}, {"fault", file.fault}});
  ManifestFile(folder, manifest.ingested).Replace(Dump(json));
}

std::optional<Manifest> ReadManifest(const storage::Place& folder, const lake::IngestedRows& ingested) {
  return ReadManifestFile(ManifestFile(folder, ingested));
}

std::optional<Manifest> RecoverManifest(const storage::Place& folder) {
  std::set<std::string> row_files;
  std::vector<std::string> manifests;
  for (const storage::Entry& entry : folder.List()) {
    if (entry.name.ends_with(".parquet")) row_files.insert(entry.name);
    if (entry.name.starts_with(kManifestPrefix)) manifests.push_back(entry.name);
  }
  for (const std::string& name : manifests) {
    std::optional<Manifest> manifest = ReadManifestFile(folder.Child(name));
    if (manifest && NamesOf(manifest->ingested.files) == row_files && AreIntact(folder, manifest->ingested.files))
      return manifest;
  }
  return std::nullopt;
}

}  // namespace mlv::state
