#pragma once

#include <span>
#include <string>
#include <vector>

#include "storage/place.h"

// The list of other lakes that a lake knows by name.
namespace mlv::lake {

class Lake;

struct Attachment {
  /// "lake" or "workspace.lake", in lower case.
  std::string name;
  /// An absolute path or a URL.
  std::string location;
  bool is_writable = false;

  bool operator==(const Attachment&) const = default;
};

/// Joins `lake` or `workspace.lake` into an attachment's name, in lower case. Throws kInvalidName.
std::string FoldLakeName(std::span<const std::string> parts);

/// Whether two places are one folder, even if a symbolic link gives them different paths.
bool IsSameFolder(const storage::Place& left, const storage::Place& right);

std::vector<Attachment> ReadStoredAttachments(const storage::Place& root);
/// Replaces the stored list. The caller holds the lock on names.
void WriteAttachments(const Lake& lake, const std::vector<Attachment>& attachments);
/// Lists the lake's attachments, sorted by name. Those that it was opened with hide stored ones of the same name, which
/// hide those of its base lake. In a development lake all are read-only.
std::vector<Attachment> ListAttachments(const Lake& lake);
/// Returns the attachments that the lake was opened with, except those that are stored with the same values.
std::vector<Attachment> UnstoredAttachments(const Lake& lake);
/// Returns null if no attachment has the name.
const Attachment* FindAttachment(const std::vector<Attachment>& attachments, const std::string& name);

/// Throws if the attachment has the lake's own name or folder, or the folder of one of the `others`. The caller has
/// removed any of the same name from `others`.
void CheckAttachment(const Lake& lake, const Attachment& attachment, const std::vector<Attachment>& others);

}  // namespace mlv::lake
