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
#include "write/committer.h"
#include "write/intent_log.h"

namespace mlv::write {

/// Changes to several views that come about together or not at all. Delta commits one table at a time, so readers may
/// see some before others; but once the first is there, the rest follow even if this process dies. Unless it publishes,
/// it deletes the files that were staged for it. Threads may add to it at the same time.
class Publication final : public Committer {
 public:
  Publication(lake::Lake& lake, std::string run_id) : Committer(std::move(run_id)), lake_(lake) {}
  ~Publication() override;
  Publication(const Publication&) = delete;
  Publication& operator=(const Publication&) = delete;

  lake::Lake& lake() const { return lake_; }
  bool empty() const { return steps_.empty(); }
  bool Changes(const lake::ObjectName& table) const { return tables_.contains(table); }

  /// Keeps this program's other writers from views until it is published, so that it cannot lose to them.
  void KeepOthersOut();
  bool keeps_others_out() const { return views_lock_ != nullptr; }

  /// Gives the table as it will be. A table takes one commit.
  delta::SnapshotPtr Add(const lake::ObjectName& table, StagedCommit& commit) override;
  /// Without `content`, it deletes the file.
  void SetFile(const storage::Place& file, std::optional<std::string> content, const lake::ObjectName& subject = {});
  /// Gives the view as it will be; null if `content` is empty.
  lake::ObjectPtr SetPlainView(const lake::ObjectName& name, std::optional<std::string> content);
  /// Moves a materialized view to where a rollback finds it.
  void Remove(const lake::Object& view);
  /// The other way round.
  void BringBack(const lake::ObjectPtr& removed, const storage::Place& folder);
  /// Work that follows the publication. It gives warnings, and an Error that it throws becomes one.
  Warnings Then(std::function<Warnings()> work) override;

  /// The steps go in the order of their subjects, and the others after them. Throws kDeltaConflict, with nothing
  /// changed, if another writer came first. Gives the subjects that it had to leave out; see Intent::CarryOut.
  [[nodiscard]] std::set<lake::ObjectName> Publish(const std::vector<lake::ObjectName>& order);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct StagedTable {
    storage::Place folder;
    delta::SnapshotPtr base;
    /// The files that were written for the commit.
    std::vector<storage::Place> files;
    /// Those files, and the older ones that the commit brings back.
    std::vector<storage::Place> needed_files;
  };

  void AddStep(PublicationStep step);
  void Define(const lake::ObjectName& name, lake::ObjectPtr object);
  bool CanTake(const PublicationStep& step);
  void VerifyDefinitions() const;
  void Arrange(const std::vector<lake::ObjectName>& order);
  size_t CarryOut();
  void FollowUp();

  lake::Lake& lake_;
  std::unique_ptr<storage::Lock> names_lock_;
  std::unique_ptr<storage::Lock> views_lock_;
  /// They keep a VACUUM or a drop from the needed files, even if the locks are lost.
  std::list<delta::PostedNotice> notices_;
  std::mutex mutex_;
  std::vector<PublicationStep> steps_;
  std::map<lake::ObjectName, StagedTable> tables_;
  /// What gets a new definition; null for what is removed.
  std::map<lake::ObjectName, lake::ObjectPtr> defined_;
  std::vector<std::function<std::vector<std::string>()>> later_work_;
  std::vector<std::string> warnings_;
  bool is_decided_ = false;
};

}  // namespace mlv::write
