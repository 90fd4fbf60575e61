#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "delta/sealed_commit.h"
#include "lake/lake.h"

// What a Publication, a rename or a drop writes down before it changes anything, so that any process can finish it.
// Paths are from the lake's folder. In a cloud a process can lose its locks without knowing, and go on at any later
// time. So each step names exactly what it changes, and has no effect on anything else.
namespace mlv::write {

struct CommitStep {
  std::string folder;
  delta::SealedCommit commit;
};

/// Gives a file of LakeViews's own other content. Empty stands for no file.
struct FileStep {
  std::string path;
  std::optional<std::string> before;
  std::optional<std::string> after;
};

/// Moves a table or materialized view to another folder.
struct MoveStep {
  std::string from;
  std::string to;
  /// If the step brings a view back, the hash of that view's definition.
  std::string definition_hash;
  /// Empty in the steps of the first release, which move whatever table is there.
  std::string table_id;
};

/// Deletes the files of a table that is being dropped for good, if its tombstone has been committed. A drop that died
/// before that has not happened, and never will.
struct ClearStep {
  std::string folder;
};

struct PublicationStep {
  /// The table or view that it changes; otherwise blank.
  lake::ObjectName subject;
  std::variant<CommitStep, FileStep, MoveStep, ClearStep> action;
};

/// How a step names a file or folder of the lake.
std::string PathInLake(const lake::Lake& lake, const storage::Place& place);

enum class StepState : uint8_t { kOpen, kDone, kOvertaken };
/// kOvertaken means that another writer has changed what the step was to change, or deleted a file that it needs.
StepState StateOf(lake::Lake& lake, const PublicationStep& step);

/// No two calls give the same text.
std::string EncodeSteps(const std::vector<PublicationStep>& steps);
/// Throws kInvalidFile or kNewerFormat.
std::vector<PublicationStep> DecodeSteps(std::string_view text, std::string_view origin);

/// Once this file is there, its steps count as decided.
storage::Place PublicationFile(const lake::Lake& lake);
inline bool HasUnfinishedPublication(const lake::Lake& lake) { return PublicationFile(lake).Exists(); }

/// The content of that file, as one process wrote or read it. Its user holds the lock on views.
class Intent {
 public:
  /// Writes the file. Throws kDeltaConflict if it has other steps, as when this process has lost its locks.
  static Intent Make(lake::Lake& lake, std::vector<PublicationStep> steps);
  /// Empty if there is no such file.
  static std::optional<Intent> Read(lake::Lake& lake);

  /// False once any process has ended it.
  bool IsPending() const;
  /// Carries out the steps in order, ends the intent, and gives how many steps are done. If another writer has come
  /// first at one of them, the later steps may rest on rows that never came, so it leaves them all out. If that is
  /// known before the first step, it takes none.
  size_t CarryOut() const;
  /// Deletes the file, unless it has other steps by now.
  void End() const;

 private:
  Intent(lake::Lake& lake, std::vector<PublicationStep> steps, std::string text)
      : lake_(&lake), steps_(std::move(steps)), text_(std::move(text)) {}

  bool TakeStep(const PublicationStep& step) const;

  lake::Lake* lake_;
  std::vector<PublicationStep> steps_;
  std::string text_;
};

}  // namespace mlv::write
