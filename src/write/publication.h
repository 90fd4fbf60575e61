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

  /// Takes the locks now, so that no other LakeViews process can commit to a view before this is published.
  void KeepOthersOut();
  bool keeps_others_out() const { return views_lock_ != nullptr; }

  /// Adds a commit, and returns a preview of the table after it. Each table can have only one commit.
  delta::SnapshotPtr Add(const lake::ObjectName& table, StagedCommit& commit) override;
  /// Adds a step that writes a file, or deletes it if `content` is unset.
  void SetFile(const storage::Place& file, std::optional<std::string> content, const lake::ObjectName& subject = {});
  /// Adds a step that writes or deletes a plain view. Returns the view as it will be, or null if it is deleted.
  lake::ObjectPtr SetPlainView(const lake::ObjectName& name, std::optional<std::string> content);
  /// Adds a step that moves a materialized view to where a rollback finds it.
  void Remove(const lake::Object& view);
  /// Adds a step that moves a removed view back to `folder`.
  void BringBack(const lake::ObjectPtr& removed, const storage::Place& folder);
  /// Queues work for after the publication. Its warnings go to warnings(), and so does an Error that it throws.
  Warnings Then(std::function<Warnings()> work) override;

  /// Takes the steps, those with a subject in `order` first and in that order. Throws kDeltaConflict, with nothing
  /// changed, if another writer came first. Returns the subjects that it had to leave out; see Intent::CarryOut.
  [[nodiscard]] std::set<lake::ObjectName> Publish(const std::vector<lake::ObjectName>& order);
  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  struct StagedTable {
    storage::Place folder;
    delta::SnapshotPtr base;
    /// The files that were written for the commit.
    std::vector<storage::Place> files;
    /// The files that must exist for the commit: those that were written, and older ones that it brings back.
    std::vector<storage::Place> needed_files;
  };

  void AddStep(PublicationStep step);
  void Define(const lake::ObjectName& name, lake::ObjectPtr object);
  bool CanTake(const PublicationStep& step);
  void VerifyDefinitions() const;
  void OrderStepsAndAddUndo(const std::vector<lake::ObjectName>& order);
  size_t CarryOut();
  void RunLaterWork();

  lake::Lake& lake_;
  std::unique_ptr<storage::Lock> names_lock_;
  std::unique_ptr<storage::Lock> views_lock_;
  /// These keep a VACUUM or a drop from deleting the needed files, even if the locks are lost.
  std::list<delta::PostedNotice> notices_;
  std::mutex mutex_;
  std::vector<PublicationStep> steps_;
  std::map<lake::ObjectName, StagedTable> tables_;
  /// The objects that get a new definition. Null stands for one that is removed.
  std::map<lake::ObjectName, lake::ObjectPtr> defined_;
  std::vector<std::function<Warnings()>> later_work_;
  std::vector<std::string> warnings_;
  bool is_decided_ = false;
};

}  // namespace mlv::write
