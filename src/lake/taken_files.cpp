#include "lake/taken_files.h"

#include <algorithm>
#include <set>

#include "lake/definition.h"
#include "lake/taken_json.h"
#include "lake/taken_rows.h"

namespace mlv::lake {
namespace {

constexpr std::string_view kManifestPrefix = "manifest-of-";

// A view may have very many files, so an entry leaves out what is usual.
Json DetailsToJson(const TakenFile& file) {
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

TakenFile TakenFileFromJson(const Json& json) {
  TakenFile file{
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

Json FileListToJson(const std::vector<TakenFile>& files) {
  Json list = Json::array();
  for (const TakenFile& file : files) {
    list.push_back({file.path, file.bytes.size, file.bytes.hash, file.stamp});
    if (Json details = DetailsToJson(file); !details.empty()) list.back().push_back(std::move(details));
  }
  return list;
}

std::vector<TakenFile> FileListFromJson(const Json& list) {
  std::vector<TakenFile> files;
  for (const Json& file : list.get_ref<const Json::array_t&>()) files.push_back(TakenFileFromJson(file));
  return files;
}

std::optional<Manifest> ManifestFromJson(const Json& json) {
  if (NumberAt(json, "format") != kFormatVersion) return std::nullopt;
  Manifest manifest{.taken = TakenFromJson(json.at("taken")),
                    .files = FileListFromJson(json.at("files")),
                    .reading = TextAt(json, "reading"),
                    .passed_over = json.at("passedOver").get<std::vector<std::string>>()};
  if (json.contains("untyped")) manifest.untyped = json.at("untyped").get<std::set<std::string>>();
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

std::string EncodeTakenFiles(const std::vector<TakenFile>& files) { return Dump(FileListToJson(files)); }

std::vector<TakenFile> DecodeTakenFiles(std::string_view text, std::string_view origin) {
  return Decode(text, origin, FileListFromJson);
}

storage::Place ManifestFile(const storage::Place& view, const Taken& taken) {
  return FolderOfTaken(view).Child(std::string(kManifestPrefix) + taken.list);
}

void WriteManifest(const storage::Place& view, const Manifest& manifest) {
  Json json{{"format", kFormatVersion},
            {"taken", TakenToJson(manifest.taken)},
            {"reading", manifest.reading},
            {"passedOver", manifest.passed_over},
            {"files", FileListToJson(manifest.files)}};
  if (manifest.untyped) json["untyped"] = *manifest.untyped;
  ManifestFile(view, manifest.taken).Replace(Dump(json));
}

std::optional<Manifest> ReadManifest(const storage::Place& view, const Taken& taken) {
  return ReadManifestFile(ManifestFile(view, taken));
}

std::optional<Manifest> RecoverManifest(const storage::Place& view) {
  const storage::Place folder = FolderOfTaken(view);
  std::set<std::string> row_files;
  std::vector<std::string> manifests;
  for (const storage::Entry& entry : folder.List()) {
    if (entry.name.ends_with(".parquet")) row_files.insert(entry.name);
    if (entry.name.starts_with(kManifestPrefix)) manifests.push_back(entry.name);
  }
  for (const std::string& name : manifests) {
    std::optional<Manifest> manifest = ReadManifestFile(folder.Child(name));
    if (manifest && NamesOf(manifest->taken.files) == row_files && AreIntact(folder, manifest->taken.files))
      return manifest;
  }
  return std::nullopt;
}

}  // namespace mlv::lake
