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

/// A catalog that shows a lake as it would be after an apply, without rows. Declared views hide the stored objects of
/// the same name, and objects that the project would remove are absent. A draft writes nothing to the lake, which need
/// not exist. It is not thread-safe.
class Draft final : public lake::Catalog {
 public:
  /// The project and the lake must outlive the draft.
  Draft(const Project& project, lake::Lake& lake) : lake::Catalog(lake), project_(project), stored_(lake) {}

  /// Type-checks every declaration, and assigns the subject areas. Call BindAll or Bind before looking up a declared
  /// name.
  void BindAll();
  /// Type-checks one declaration and its sources. Returns null if any of them has an error.
  lake::ObjectPtr Bind(const lake::ObjectName& name);

  /// Calls `bind`, which looks up names in this draft, and retries it after binding each declaration that it needs.
  /// Returns false if one of those declarations has an error.
  bool BindOver(const std::function<void()>& bind);

  lake::ObjectPtr FindReadable(const lake::ObjectName& name) override { return Find(name); }
  std::vector<lake::ObjectPtr> List() override;
  using lake::Catalog::List;

  /// The catalog of the lake as it is now.
  lake::Catalog& stored() { return stored_; }
  /// The declared tables and views that were bound without error, in dependency order.
  const std::vector<lake::ObjectName>& order() const { return order_; }
  const std::vector<lake::Task>& tasks() const { return tasks_; }
  /// The tasks that the lake would have after an apply: the declared ones, and stored ones that the project does not
  /// own.
  std::vector<lake::Task> TasksAfter() const;
  /// The columns in a declared table's CREATE statement, which may differ from those of the stored table.
  const Schema& DeclaredColumns(const lake::ObjectName& table) const { return declared_columns_.at(table); }
  /// Returns the error in a name's own declaration, or null if there is none.
  const Error* ErrorOf(const lake::ObjectName& name) const;
  /// The errors of all declarations, with file and line. A view gets no error for reading a view that has one.
  const std::vector<Error>& errors() const { return errors_; }
  /// Returns the error that a stored, undeclared view would have after an apply. Returns nothing if the view would be
  /// valid, or if it reads a declaration that has an error.
  std::optional<Error> FindFaultOf(const lake::Object& view);

  /// Whether this project applied the object earlier, and no longer declares it.
  bool IsDisowned(const lake::Object& stored) const;
  /// Whether pruning would remove the object: it is disowned and has no history. Only DROP gives up history.
  bool IsRemoved(const lake::Object& stored) const;
  /// Makes the removed objects visible again. Call it after BindAll, so that no declaration can depend on one.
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

/// Makes an in-memory table or materialized view with this metadata and no rows. Throws if a commit would refuse the
/// metadata.
lake::ObjectPtr MakeEmptyObject(lake::Lake& lake, const lake::ObjectName& name, delta::Metadata metadata);

/// Gives a new view the ingested rows of the stored view, if both read the same files with the same options and
/// settings.
void ReuseIngestedRows(lake::Catalog& catalog, const lake::ObjectPtr& stored, refresh::NewView& view);

}  // namespace mlv::project
