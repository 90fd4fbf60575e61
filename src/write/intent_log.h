#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "delta/sealed_commit.h"
#include "lake/fwd.h"
#include "lake/object_name.h"

// What a Publication, a rename or a drop writes down before it changes anything, so that any process can finish it.
// Paths are from the lake's folder. In a cloud a process can lose its locks without knowing, and go on at any later
// time. So each step names exactly what it changes, and has no effect on anything else.
namespace mlv::write {

struct CommitStep {
  std::string folder;
  delta::SealedCommit commit;
};

/// Replaces the content of one of LakeViews's own files. An unset content means that the file does not exist.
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
  /// The id of the table to move. Empty in steps of the first release, which move whatever table is there.
  std::string table_id;
};

/// Deletes the files of a table that is being dropped for good, if its tombstone has been committed. A drop that died
/// before that has not happened, and never will.
struct ClearStep {
  std::string folder;
};

struct PublicationStep {
  /// The table or view that the step changes. Blank if it changes neither.
  lake::ObjectName subject;
  std::variant<CommitStep, FileStep, MoveStep, ClearStep> action;
};

/// Returns the path relative to the lake's folder, which is how steps name files and folders.
std::string PathInLake(const lake::Lake& lake, const storage::Place& place);

enum class StepState : uint8_t { kOpen, kDone, kOvertaken };
/// Finds out whether a step has been taken. kOvertaken means that another writer has changed what the step was to
/// change, or has deleted a file that it needs.
StepState StateOf(lake::Lake& lake, const PublicationStep& step);

/// Encodes steps as JSON with a random id, so that no two calls give the same text.
std::string EncodeSteps(const std::vector<PublicationStep>& steps);
/// Throws kInvalidFile or kNewerFormat.
std::vector<PublicationStep> DecodeSteps(std::string_view text, std::string_view origin);

/// The file of the pending intent. Once it exists, its steps count as decided.
storage::Place PublicationFile(const lake::Lake& lake);
inline bool HasUnfinishedPublication(const lake::Lake& lake) { return PublicationFile(lake).Exists(); }

/// The steps in the PublicationFile, as one process wrote or read them. The caller must hold the lock on views.
class Intent {
 public:
  /// Writes the file. Throws kDeltaConflict if it already has other steps, as when this process has lost its locks.
  static Intent Make(lake::Lake& lake, std::vector<PublicationStep> steps);
  /// Reads the pending intent, if there is one.
  static std::optional<Intent> Read(lake::Lake& lake);

  /// Whether the file still has this intent. That is false once any process has ended it.
  bool IsPending() const;
  /// Takes the steps in order, ends the intent, and returns how many steps are done. If another writer has come first
  /// at one step, it skips all later ones, since they may depend on rows that were never committed. If that is known
  /// before the first step, it takes none.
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
