#include "server/file_loads.h"

#include "ingest/load.h"
#include "server/reject_queries.h"
#include "storage/temporary_folder.h"

namespace mlv::server {
namespace {

/// Removes the lake's location from the paths in a message, since the user knows a file by its path within the lake.
std::string WithoutFolderOf(const lake::Lake& lake, std::string text) {
  const std::string folder = lake.location() + "/";
  for (size_t found = text.find(folder); found != std::string::npos; found = text.find(folder))
    text.erase(found, folder.size());
  return text;
}

ingest::LoadMode LoadModeNamed(std::string_view name) {
  if (name == "append") return ingest::LoadMode::kAppend;
  return name == "replace" ? ingest::LoadMode::kReplace : ingest::LoadMode::kCreate;
}

Json LoadAndDescribe(const lake::Lake& source, lake::Lake& target, const ingest::LoadRequest& request) try {
  const ingest::LoadResult result = ingest::Load(target, request);
  Json json{{"table", result.table}, {"rows", result.rows}, {"notes", Json::array()}};
  for (const std::string& note : result.notes) json["notes"].push_back(WithoutFolderOf(source, note));
  return json;
} catch (const Error& error) {
  throw Error({.code = error.code(),
               .message = WithoutFolderOf(source, error.message()),
               .hint = WithoutFolderOf(source, error.details().hint)});
}

}  // namespace

Response AnswerLoad(lake::Lake& lake, const QueryJob& job, BoundedOutput& output) {
  const Json& asked = job.request;
  ingest::LoadRequest request{
      .table = asked.value("table", "dbo.trial"),
      .mode = LoadModeNamed(StringAt(asked, {"mode"})),
      .options = formats::ParseReadOptions(asked.at("options").get<std::map<std::string, std::string>>(),
                                           formats::OptionStyle::kFlags),
      .schema = TextAt(asked, "types")};
  for (const std::string& path : StringsAt(asked, {"paths"})) request.paths.push_back(lake.root().Child(path).path());
  if (asked.contains("table")) return Reply(LoadAndDescribe(lake, lake, request));
  const storage::TemporaryFolder folder;
  lake::Lake scratch({.location = folder.place().Child("lake").path()});
  Json json = LoadAndDescribe(lake, scratch, request);
  UntilFull([&] { RunOwnSql(scratch, fmt::format("SELECT * FROM trial LIMIT {}", job.most_rows + 1), output); });
  json.erase("table");
  json["first_rows"] = Json::parse(output.results().at(0));
  return Reply(json);
}

}  // namespace mlv::server
