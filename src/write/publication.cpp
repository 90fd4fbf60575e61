#include "write/publication.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/append.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/overloaded.h"
#include "delta/commit_guard.h"
#include "delta/log_files.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "lake/hashes.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/links.h"
#include "write/locks.h"
#include "write/namespace.h"
#include "write/new_folder.h"
#include "write/undo.h"
#include "write/upkeep.h"

namespace mlv::write {
namespace {

[[noreturn]] void ThrowOvertaken(const lake::ObjectName& subject) {
  throw Error({.code = ErrorCode::kDeltaConflict,
               .message = fmt::format("another writer changed {} meanwhile",
                                      subject.name.empty() ? "a task or schedule" : subject.Quoted()),
               .hint = "Nothing was published. Run the command again."});
}

}  // namespace

Publication::~Publication() {
  notices_.clear();
  if (is_decided_) return;
  for (const auto& [name, table] : tables_) {
    try {
      DeleteStagedFiles(table.folder, table.files);
      if (!table.base) lake::DeleteIfNoFiles(table.folder);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): no log names these files, so they do no harm
    }
  }
}

void Publication::KeepOthersOut() {
  if (keeps_others_out()) return;
  names_lock_ = LockNames(lake_);
  views_lock_ = LockViews(lake_);
}

void Publication::AddStep(PublicationStep step) {
  const std::scoped_lock lock(mutex_);
  steps_.push_back(std::move(step));
}

void Publication::Define(const lake::ObjectName& name, lake::ObjectPtr object) {
  const std::scoped_lock lock(mutex_);
  defined_[name] = std::move(object);
}

delta::SnapshotPtr Publication::Add(const lake::ObjectName& table, StagedCommit& commit) {
  AddStep({table, CommitStep{PathInLake(lake_, commit.folder()), commit.transaction().Seal()}});
  delta::SnapshotPtr after = commit.transaction().Preview();
  if (!commit.base() ||
      commit.base()->Property(lake::kDefinitionProperty) != after->Property(lake::kDefinitionProperty))
    Define(table, lake::MakeObject(lake_, table, after));
  const std::scoped_lock lock(mutex_);
  StagedTable& staged = tables_[table];
  staged = {.folder = commit.folder(), .base = commit.base(), .files = commit.ReleaseFiles()};
  commit.transaction().SetOtherNeededFiles(staged.files);
  staged.needed_files = commit.transaction().NeededFiles();
  return after;
}

void Publication::SetFile(const storage::Place& file, std::optional<std::string> content,
                          const lake::ObjectName& subject) {
  std::optional<std::string> before = file.Read();
  if (before != content) AddStep({subject, FileStep{PathInLake(lake_, file), std::move(before), std::move(content)}});
}

lake::ObjectPtr Publication::SetPlainView(const lake::ObjectName& name, std::optional<std::string> content) {
  const storage::Place file = lake::PlainViewFile(lake_.root(), name);
  lake::ObjectPtr view = content ? lake::MakePlainView(file, name, *content) : nullptr;
  SetFile(file, std::move(content), name);
  Define(name, view);
  return view;
}

void Publication::Remove(const lake::Object& view) {
  view.RequireChangeable();
  lake::RefuseLink(view.place);
  AddStep({view.name, MoveStep{PathInLake(lake_, view.place),
                               PathInLake(lake_, FolderOfRemoved(lake_, run_id(), view.name)), "", TableIdOf(view)}});
  Define(view.name, nullptr);
}

void Publication::BringBack(const lake::ObjectPtr& removed, const storage::Place& folder) {
  lake::RefuseLink(folder);
  AddStep({removed->name, MoveStep{PathInLake(lake_, removed->place), PathInLake(lake_, folder),
                                   lake::HashDefinition(*removed->RequireSnapshot()), TableIdOf(*removed)}});
  Define(removed->name, removed);
}

Warnings Publication::Then(std::function<Warnings()> work) {
  const std::scoped_lock lock(mutex_);
  later_work_.push_back(std::move(work));
  return {};
}

bool Publication::CanTake(const PublicationStep& step) {
  const Overloaded test{
      [&](const CommitStep& commit) {
        const StagedTable& table = tables_.at(step.subject);
        // A sealed commit cannot move to the later version that such a folder would need.
        if (!table.base && !lake_.ReadLatest(table.folder) && delta::FirstFreeVersion(table.folder) != 0)
          RefuseWorkInFolder(table.folder);
        const delta::PostedNotice& notice =
            notices_.emplace_back(table.folder, table.base ? delta::Work::kCommit : delta::Work::kCreate,
                                  commit.commit.version, table.needed_files);
        return delta::AreFilesSafe(table.needed_files, notice);
      },
      [&](const MoveStep& move) {
        const storage::Place target = lake_.root().Child(move.to);
        RequireFreeFolder(target);
        RefuseWorkInFolder(target);
        return !delta::ListLog(target).LastVersion();
      },
      [](const FileStep&) { return true; }, [](const ClearStep&) { return true; }};
  return std::visit(test, step.action) && StateOf(lake_, step) == StepState::kOpen;
}

// Other views may have been defined while the rows were computed.
void Publication::VerifyDefinitions() const {
  lake::Catalog catalog(lake_);
  for (const auto& [name, object] : defined_) {
    if (const lake::ObjectPtr rival = catalog.Find(name); rival && object && rival->kind != object->kind)
      ThrowOvertaken(name);
    object ? catalog.Advance(object) : catalog.Hide(name);
  }
  for (const auto& [name, object] : defined_) {
    if (object && object->definition) lake::RefuseCycle(catalog, name, object->definition->sources);
  }
}

void Publication::OrderStepsAndAddUndo(const std::vector<lake::ObjectName>& order) {
  std::map<lake::ObjectName, size_t> ranks;
  for (const lake::ObjectName& name : order) ranks.try_emplace(name, ranks.size());
  std::ranges::stable_sort(steps_, {}, [&](const PublicationStep& step) {
    const auto found = ranks.find(step.subject);
    return found == ranks.end() ? ranks.size() : found->second;
  });
  std::vector<PublicationStep> undo;
  std::ranges::copy_if(steps_, std::back_inserter(undo),
                       [](const PublicationStep& step) { return !std::holds_alternative<CommitStep>(step.action); });
  if (!undo.empty())
    steps_.insert(steps_.begin(),
                  {{}, FileStep{PathInLake(lake_, UndoFile(lake_, run_id())), std::nullopt, EncodeSteps(undo)}});
}

size_t Publication::CarryOut() {
  bool is_written = false;
  try {
    is_decided_ = true;
    const Intent intent = Intent::Make(lake_, steps_);
    is_written = true;
    return intent.CarryOut();
  } catch (const Error& error) {
    // A write that failed may have arrived, and another process may even have carried it out.
    if (!is_written) {
      is_decided_ = error.code() != ErrorCode::kDeltaConflict &&
                    (HasUnfinishedPublication(lake_) || StateOf(lake_, steps_.front()) != StepState::kOpen);
    }
    if (!is_decided_) throw;
    throw Error({.code = ErrorCode::kRunInterrupted,
                 .message = "the publication was interrupted: " + error.message(),
                 .hint = "Once that is mended, the next command that writes to the lake finishes it."});
  }
}

std::set<lake::ObjectName> Publication::Publish(const std::vector<lake::ObjectName>& order) {
  size_t done = 0;
  if (!steps_.empty()) {
    KeepOthersOut();
    for (const PublicationStep& step : steps_) {
      if (!CanTake(step)) ThrowOvertaken(step.subject);
    }
    VerifyDefinitions();
    OrderStepsAndAddUndo(order);
    done = CarryOut();
    if (done == 0) ThrowOvertaken(steps_.front().subject);
  }
  notices_.clear();
  views_lock_.reset();
  names_lock_.reset();
  std::set<lake::ObjectName> left_out;
  for (size_t index = done; index < steps_.size(); ++index) left_out.insert(steps_[index].subject);
  // The later work deletes side files, which a view that was left out still needs.
  if (left_out.empty()) RunLaterWork();
  return left_out;
}

void Publication::RunLaterWork() {
  for (const auto& entry : tables_) {
    const auto& table = entry.second;
    if (!table.base) continue;
    later_work_.emplace_back([this, &table] {
      const delta::SnapshotPtr after = lake_.ReadLatest(table.folder);
      return after ? TryUpkeep(lake_, *table.base, after) : Warnings();
    });
  }
  later_work_.emplace_back([this] {
    DeleteOldUndo(lake_, NowMicros());
    return Warnings();
  });
  for (const auto& work : later_work_) {
    try {
      Append(warnings_, work());
    } catch (const Error& error) {
      warnings_.push_back(fmt::format("the clean-up after the publication failed: {}", error.what()));
    }
  }
}

}  // namespace mlv::write
