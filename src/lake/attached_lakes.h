#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "base/error.h"
#include "lake/attachment.h"
#include "lake/definition.h"
#include "lake/lake.h"

namespace mlv::lake {

/// What the names in one query are relative to.
struct NameScope {
  std::string schema;
  /// The label of the lake that holds the query.
  std::string lake;
  /// What a stored query calls that lake.
  std::string own_name;

  /// The binder passes this on as its default schema. A bare schema stands for itself.
  std::string Encode() const;
  static NameScope Decode(std::string_view text);
};

/// The encoded scope of a view's query.
std::string ScopeOf(const Definition& definition, const std::string& lake = {});

/// The lakes that one lake can reach, at one moment. Each has a label: none for that lake itself, the name of an
/// attachment, or `a:b` for what only the lake `a` has attached, as `b`. It reads a list of attachments, and opens a
/// lake, at most once and only when asked. Safe to share between threads.
class AttachedLakes {
 public:
  explicit AttachedLakes(Lake& home) : home_(&home) {}

  /// Throws kLakeNotFound for a label that is not attached, and kStorage for a lake that cannot be reached.
  Lake& Open(const std::string& label);
  /// Whether each attachment on the way to it is.
  bool IsWritable(const std::string& label);
  /// Throws kViewIsReadOnly for a name in a lake that is not.
  void RequireWritable(const ObjectName& name);
  bool HasAttachment(const std::string& name);
  /// Whether a name in lower case is that of the scope's own lake, or of one that is attached to it.
  bool NamesLake(const std::string& name, const NameScope& scope);

  /// The object that a name of one to four parts means. Opens no lake but that of the scope.
  ObjectName Resolve(std::span<const std::string> parts, const NameScope& scope);
  /// The label of the lake that `lake` or `workspace.lake` means.
  std::string ResolveLake(std::span<const std::string> parts, const NameScope& scope = {});
  /// Our name for what the lake `label` calls `name`.
  ObjectName Translate(const std::string& label, ObjectName name);

  /// Goes on as if this were stored.
  void Suppose(const Attachment& attachment);

 private:
  const std::vector<Attachment>& AttachmentsOf(const std::string& label);
  const Attachment& AttachmentAt(const std::string& label);
  std::string LabelOf(const std::string& parent, const std::string& name);
  Lake& Reach(const std::string& label);

  Lake* home_;
  std::recursive_mutex mutex_;
  std::map<std::string, std::vector<Attachment>> attachments_;
  std::map<std::string, std::variant<Lake*, Error>> opened_;
};

}  // namespace mlv::lake
