#include "lake/task.h"

#include <fmt/format.h>

#include "base/error_code.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/name_json.h"

namespace mlv::lake {
namespace {

constexpr std::string_view kTaskSuffix = ".json";

storage::Place FolderOfTasks(const Lake& lake) { return StateFolder(lake.root()).Child("tasks"); }

Task TaskFromJson(const ObjectName& name, const Json& json) {
  RefuseNewerFormat(NumberAt(json, "format"), "the task " + name.Quoted());
  Task task{.name = name,
            .sql = TextAt(json, "sql"),
            .command = TextAt(json, "command"),
            .default_schema = TextAt(json, "defaultSchema"),
            .comment = TextAt(json, "comment"),
            .properties = json.at("properties").get<delta::Properties>()};
  for (const Json& read : json.at("reads")) task.reads.push_back(NameFromJson(read));
  for (const Json& written : json.at("writes")) task.writes.push_back(NameFromJson(written));
  for (const Json& folder : json.at("folders")) task.writes.push_back({.name = folder.get<std::string>()});
  return task;
}

}  // namespace

std::vector<Task> ListTasks(const Lake& lake) {
  std::vector<Task> tasks;
  for (const storage::Entry& schema : FolderOfTasks(lake).List()) {
    for (const storage::Entry& file : FolderOfTasks(lake).Child(schema.name).List()) {
      if (!file.name.ends_with(kTaskSuffix)) continue;
      const ObjectName name{schema.name, file.name.substr(0, file.name.size() - kTaskSuffix.size())};
      if (std::optional<Task> task = ReadTask(lake, name)) tasks.push_back(std::move(*task));
    }
  }
  return tasks;
}

std::optional<Task> ReadTask(const Lake& lake, const ObjectName& name) {
  const storage::Place file = FileOfTask(lake, name);
  const std::optional<std::string> bytes = file.Read();
  if (!bytes) return std::nullopt;
  return Decode(*bytes, file.path(), [&](const Json& json) { return TaskFromJson(name, json); });
}

void RefuseTaskName(const Lake& lake, const ObjectName& name, std::string hint) {
  if (!FileOfTask(lake, name).Exists()) return;
  throw Error({.code = ErrorCode::kTableExists,
               .message = fmt::format("task {} already exists", name.Quoted()),
               .hint = std::move(hint)});
}

std::string EncodeTask(const Task& task) {
  Json json{{"format", kFormatVersion},
            {"sql", task.sql},
            {"command", task.command},
            {"reads", Json::array()},
            {"writes", Json::array()},
            {"folders", Json::array()},
            {"defaultSchema", task.default_schema},
            {"comment", task.comment},
            {"properties", task.properties}};
  for (const ObjectName& name : task.reads) json["reads"].push_back(NameToJson(name));
  for (const ObjectName& name : task.writes) {
    const bool is_folder = name.schema.empty();
    json[is_folder ? "folders" : "writes"].push_back(is_folder ? Json(name.name) : NameToJson(name));
  }
  return Dump(json);
}

storage::Place FileOfTask(const Lake& lake, const ObjectName& task) {
  return FolderOfTasks(lake).Child(task.schema).Child(task.name + std::string(kTaskSuffix));
}

storage::Place TaskInputsFile(const Lake& lake, const ObjectName& task) {
  return FolderOfTasks(lake).Child(task.schema).Child(task.name + ".read");
}

}  // namespace mlv::lake
