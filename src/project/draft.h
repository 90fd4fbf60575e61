#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "lake/catalog.h"
#include "lake/task.h"
#include "project/project.h"

namespace mlv::project {

/// A lake as it would be with a project applied, without rows: the project's views in front of the lake's objects, less
/// those that the project no longer declares. It writes nothing to the lake, which need not exist. For one thread.
class Draft final : public lake::Catalog {
 public:
  /// Both must outlive it.
  Draft(const Project& project, lake::Lake& lake) : lake::Catalog(lake), project_(project), stored_(lake) {}

  /// Type-checks every declaration, and gives views their subject areas. Call it, or Bind, before looking up a
  /// declared name.
  void BindAll();
  /// Type-checks one declaration and those that it reads. Null if one of them has an error.
  lake::ObjectPtr Bind(const lake::ObjectName& name);

  /// Calls `bind`, which looks up names here, again until all that it reads is bound. False if some of that is unsound.
  bool BindOver(const std::function<void()>& bind);

  lake::ObjectPtr FindReadable(const lake::ObjectName& name) override { return Find(name); }
  std::vector<lake::ObjectPtr> List() override;
  using lake::Catalog::List;

  /// The lake as it is.
  lake::Catalog& stored() { return stored_; }
  /// The declared tables and views that are sound, each after those that it reads.
  const std::vector<lake::ObjectName>& order() const { return order_; }
  const std::vector<lake::Task>& tasks() const { return tasks_; }
  /// Those, and the lake's that the project neither declares nor removes.
  std::vector<lake::Task> TasksAfter() const;
  /// As the statement of a declared table gives them, whatever the lake has.
  const Schema& DeclaredColumns(const lake::ObjectName& table) const { return declared_columns_.at(table); }
  /// Null for a name that has no error of its own.
  const Error* ErrorOf(const lake::ObjectName& name) const;
  /// Located. A view that reads one with an error has none of its own.
  const std::vector<Error>& errors() const { return errors_; }
  /// Why a stored view that the project does not declare would not be valid; empty if it would, or if that is unknown.
  std::optional<Error> FindFaultOf(const lake::Object& view);

  /// Whether the project has applied the object, and no longer declares it.
  bool IsDisowned(const lake::Object& stored) const;
  /// The same, unless it has history, which only a DROP gives up.
  bool IsRemoved(const lake::Object& stored) const;
  /// Shows those objects again. Call it after BindAll, so that no declaration can rest on one.
  void KeepRemoved();
  bool keeps_removed() const { return keeps_removed_; }

 protected:
  lake::ObjectPtr Read(const lake::ObjectName& name) override;

 private:
  lake::ObjectPtr BindDeclaration(const Declaration& declaration);
  lake::ObjectPtr BindLakeView(statements::Context& context, const Declaration& declaration);
  void BindTasks();
  void AssignAreas();

  const Project& project_;
  lake::Catalog stored_;
  std::vector<lake::ObjectName> order_;
  std::set<lake::ObjectName> bound_;
  std::set<lake::ObjectName> unsound_;
  std::vector<lake::Task> tasks_;
  std::vector<Error> errors_;
  std::map<lake::ObjectName, size_t> error_positions_;
  std::map<lake::ObjectName, Schema> declared_columns_;
  bool keeps_removed_ = false;
};

/// A table or materialized view with this metadata and no rows, which exists only in memory. Refuses what a commit
/// would.
lake::ObjectPtr MakeEmptyObject(lake::Lake& lake, const lake::ObjectName& name, delta::Metadata metadata);

}  // namespace mlv::project
