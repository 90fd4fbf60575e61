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

/// Throws kInvalidName.
std::string FoldLakeName(std::span<const std::string> parts);

/// Whether two spellings, such as one through a symbolic link, lead to one folder.
bool IsSameFolder(const storage::Place& left, const storage::Place& right);

std::vector<Attachment> ReadStoredAttachments(const storage::Place& root);
/// Replaces the stored list. The caller holds the lock on names.
void WriteAttachments(const Lake& lake, const std::vector<Attachment>& attachments);
/// By name: those that the lake was opened with, else its stored ones, else its base's. A development lake can write
/// to none.
std::vector<Attachment> ListAttachments(const Lake& lake);
/// Those that the lake was opened with, and that are not stored just so.
std::vector<Attachment> UnstoredAttachments(const Lake& lake);
/// Null if none has the name.
const Attachment* FindAttachment(const std::vector<Attachment>& attachments, const std::string& name);

/// Throws unless the lake could have it beside the `others`, which must not have its name.
void CheckAttachment(const Lake& lake, const Attachment& attachment, const std::vector<Attachment>& others);

}  // namespace mlv::lake
