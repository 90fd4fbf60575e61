#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "base/text.h"
#include "exchange/import.h"
#include "exchange/sql_text.h"
#include "lake/catalog.h"
#include "lake/lake.h"
#include "lake/task.h"
#include "project/config.h"
#include "schedule/schedule.h"

namespace mlv::exchange {
namespace {

std::string TaskListSql(std::string_view keyword, const std::vector<lake::ObjectName>& names) {
  std::vector<std::string> items;
  items.reserve(names.size());
  for (const lake::ObjectName& name : names)
    items.push_back(name.schema.empty() ? QuoteString(name.name) : name.ToSql());
  return items.empty() ? "" : fmt::format("\n{} ({})", keyword, fmt::join(items, ", "));
}

std::string TaskSql(const lake::Task& task) {
  std::string sql = HeadSql("CREATE", lake::ObjectKind::kTask, task.name) + TaskListSql("READS", task.reads) +
                    TaskListSql("WRITES", task.writes);
  if (!task.comment.empty()) sql += "\nCOMMENT " + QuoteString(task.comment);
  std::vector<std::string> pairs;
  for (const auto& [key, value] : task.properties) {
    if (key != lake::kProjectProperty && key != lake::kCommitProperty)
      pairs.push_back(QuoteString(key) + " = " + QuoteString(value));
  }
  if (!pairs.empty()) sql += fmt::format("\nTBLPROPERTIES ({})", fmt::join(pairs, ", "));
  return sql + "\nAS " + (task.command.empty() ? QuoteString(task.sql) : "COMMAND " + QuoteIfNeeded(task.command));
}

void ImportStoredView(const lake::Lake& lake, const lake::Object& view, Import& import) {
  const lake::Definition& definition = *view.definition;
  const std::string sql = DeclarationSql(view);
  // A lakehouse's name is left in the SQL, since a change of the text would make the next apply rebuild the view.
  for (const std::string& lakehouse : std::set{definition.lake_name, lake.name()}) {
    if (!NamesLakehouse(sql, lakehouse) || import.OfferLakehouse(lakehouse)) continue;
    import.Warn(fmt::format("{} calls its lake {}, which is not the `lakehouse` of {}", view.name.ToString(),
                            Quote(lakehouse), project::kConfigFile));
  }
  const statements::SessionState session{.schema = definition.default_schema, .settings = definition.settings};
  import.AddDeclaration(view.name, session, sql + ";", lake.name());
}

}  // namespace

void ImportLake(lake::Lake& lake, Import& import) {
  lake.RequireExists();
  import.OfferLake(lake.location());
  std::set<std::string> owners;
  std::set<std::string> former_names;
  for (const lake::ObjectPtr& object : lake::Catalog(lake).List()) {
    if (object->fault && (object->kind != lake::ObjectKind::kTable || !object->snapshot)) {
      import.Fail({object->fault->code(), fmt::format("{}: {}", object->name.ToString(), object->fault->message())});
    } else if (object->definition) {
      ImportStoredView(lake, *object, import);
      former_names.insert(object->definition->lake_name);
      if (object->properties.contains(lake::kProjectProperty))
        owners.insert(object->properties.at(lake::kProjectProperty));
    }
  }
  for (const lake::Task& task : lake::ListTasks(lake))
    import.AddDeclaration(task.name, {.schema = task.default_schema}, TaskSql(task) + ";", lake.name());
  for (const schedule::Schedule& stored : schedule::ListSchedules(lake)) {
    if (!import.OfferSchedule(stored))
      import.Warn(
          fmt::format("passed over the schedule {}, since {} is left as it is", stored.name, project::kConfigFile));
  }
  import.OfferLakehouse(former_names.size() == 1 ? *former_names.begin() : lake.name());
  if (owners.size() == 1) import.OfferName(*owners.begin());
}

}  // namespace mlv::exchange
