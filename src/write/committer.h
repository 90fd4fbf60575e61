#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lake/object_name.h"
#include "write/staged_commit.h"

namespace mlv::write {

using Warnings = std::vector<std::string>;

/// Decides when the staged commits of a run take effect: each at once, or all together as a Publication.
class Committer {
 public:
  explicit Committer(std::string run_id) : run_id_(std::move(run_id)) {}
  virtual ~Committer() = default;

  const std::string& run_id() const { return run_id_; }

  /// Commits or enqueues a staged commit, and returns the table as it leaves it. Throws kDeltaConflict if another
  /// writer is known to have come first.
  virtual delta::SnapshotPtr Add(const lake::ObjectName& table, StagedCommit& commit) = 0;
  /// Runs `work` once the commits have taken effect. Returns its warnings if that is at once.
  virtual Warnings Then(std::function<Warnings()> work) = 0;

 private:
  std::string run_id_;
};

/// Makes each commit at once.
class DirectCommitter : public Committer {
 public:
  using Committer::Committer;

  delta::SnapshotPtr Add(const lake::ObjectName& /*table*/, StagedCommit& commit) override { return commit.Commit(); }
  Warnings Then(std::function<Warnings()> work) override { return work(); }
};

}  // namespace mlv::write
