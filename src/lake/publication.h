#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "delta/notices.h"
#include "lake/object.h"
#include "lake/publication_steps.h"
#include "lake/staged_commit.h"

namespace mlv::lake {

/// Changes to several views that come about together or not at all. Delta commits one table at a time, so readers may
/// see some before others; but once the first is there, the rest follow even if this process dies. Unless it publishes,
/// it deletes the files that were staged for it. Threads may add to it at the same time.
class Publication {
 public:
  Publication(Lake& lake, std::string run_id) : lake_(lake), run_id_(std::move(run_id)) {}
  ~Publication();
  Publication(const Publication&) = delete;
  Publication& operator=(const Publication&) = delete;

  Lake& lake() const { return lake_; }
  const std::string& run_id() const { return run_id_; }
  bool empty() const { return steps_.empty(); }
  bool Changes(const ObjectName& table) const { return tables_.contains(table); }

  /// Keeps this program's other writers from views until it is published, so that it cannot lose to them.
  void KeepOthersOut();
  bool keeps_others_out() const { return views_lock_ != nullptr; }

  /// Gives the table as it will be. A table takes one commit.
  delta::SnapshotPtr Add(const ObjectName& table, StagedCommit& commit);
  /// Without `content`, it deletes the file.
  void SetFile(const storage::Place& file, std::optional<std::string> content, const ObjectName& subject = {});
  /// Gives the view as it will be; null if `content` is empty.
  ObjectPtr SetPlainView(const ObjectName& name, std::optional<std::string> content);
  /// Moves a materialized view to where a rollback finds it.
  void Remove(const Object& view);
  /// The other way round.
  void BringBack(const ObjectPtr& removed, const storage::Place& folder);
  /// For a view of files that is about to get another copy of what it has taken: keeps the present one for a rollback.
  /// Call it before staging the view.
  void KeepTaken(const ObjectPtr& view);
  /// Work that follows the publication. It gives warnings, and an Error that it throws becomes one.
  void Then(std::function<std::vector<std::string>()> work);

  /// The steps go in the order of their subjects, and the others after them. Throws kDeltaConflict, with nothing
  /// changed, if another writer came first. Gives the subjects that it had to leave out; see Decision::CarryOut.
  [[nodiscard]] std::set<ObjectName> Publish(const std::vector<ObjectName>& order);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct StagedTable {
    storage::Place folder;
    delta::SnapshotPtr base;
    /// Those that were written for the commit.
    std::vector<storage::Place> files;
    /// These and the older files that the commit brings back.
    std::vector<storage::Place> needed_files;
  };

  void AddStep(PublicationStep step);
  void Define(const ObjectName& name, ObjectPtr object);
  bool CanTake(const PublicationStep& step);
  void VerifyDefinitions() const;
  void Arrange(const std::vector<ObjectName>& order);
  size_t CarryOut();
  void FollowUp();

  Lake& lake_;
  std::string run_id_;
  std::unique_ptr<storage::Lock> names_lock_;
  std::unique_ptr<storage::Lock> views_lock_;
  /// They keep a VACUUM or a drop from the needed files, even if the locks are lost.
  std::list<delta::PostedNotice> notices_;
  std::mutex mutex_;
  std::vector<PublicationStep> steps_;
  std::map<ObjectName, StagedTable> tables_;
  /// What gets a new definition; null for what is removed.
  std::map<ObjectName, ObjectPtr> defined_;
  std::vector<std::function<std::vector<std::string>()>> later_work_;
  std::vector<std::string> warnings_;
  bool is_decided_ = false;
};

}  // namespace mlv::lake
