#include "delta/checkpoint_copy.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "delta/action_json.h"

namespace mlv::delta {
namespace {

storage::Place CopyBeside(const storage::Place& checkpoint) { return checkpoint.Parent().Child("_mlv_checkpoint"); }

/// Returns the first line of a copy: the checkpoint's name, and hashes of the checkpoint and of the copy. The name
/// comes first, so that the copy of another checkpoint is ruled out without reading this one.
std::string SealOf(const storage::Place& checkpoint, std::string_view text) {
  const std::string bytes = checkpoint.Read().value_or("");
  return fmt::format("{} {:016x} {:016x}\n", checkpoint.name(), XXH3_64bits(bytes.data(), bytes.size()),
                     XXH3_64bits(text.data(), text.size()));
}

}  // namespace

void WriteCheckpointCopy(const storage::Place& checkpoint, const Actions& actions) {
  const std::string text = FormatActions(actions);
  CopyBeside(checkpoint).Replace(SealOf(checkpoint, text) + text);
}

std::optional<Actions> ReadCheckpointCopy(const storage::Place& checkpoint) {
  const std::string copy = CopyBeside(checkpoint).Read().value_or("");
  if (!copy.starts_with(checkpoint.name())) return std::nullopt;
  std::string text = copy.substr(copy.find('\n') + 1);
  if (!copy.starts_with(SealOf(checkpoint, text))) return std::nullopt;
  Actions actions = ParseActions(std::move(text), CopyBeside(checkpoint).path()).actions;
  actions.info = {};
  return actions;
}

}  // namespace mlv::delta
