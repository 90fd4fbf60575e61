#pragma once

#include <optional>
#include <string>
#include <vector>

#include "delta/actions.h"
#include "lake/fwd.h"
#include "lake/object_name.h"
#include "storage/place.h"

// Steps of the graph that are not views. A task has a name that no table or view has.
namespace mlv::lake {

struct Task {
  ObjectName name;
  /// A task has one of these two: SQL statements, or the name of a command that the operator has allowed.
  std::string sql;
  std::string command;
  std::vector<ObjectName> reads;
  /// The tables and folders that the task writes. Folders are named as in the graph.
  std::vector<ObjectName> writes;
  std::string default_schema;
  std::string comment;
  /// The task's properties, of which selectors use mlv.tags and mlv.area.
  delta::Properties properties;
};

/// Lists the lake's tasks in the order of their names.
std::vector<Task> ListTasks(const Lake& lake);
std::optional<Task> ReadTask(const Lake& lake, const ObjectName& name);
/// Throws kTableExists if a task has the name.
void RefuseTaskName(const Lake& lake, const ObjectName& name, std::string hint = {});

storage::Place FileOfTask(const Lake& lake, const ObjectName& task);
std::string EncodeTask(const Task& task);

/// Returns the file that records the state of the task's inputs when it last succeeded.
storage::Place TaskInputsFile(const Lake& lake, const ObjectName& task);

}  // namespace mlv::lake
