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
#include "lake/fwd.h"

namespace mlv::lake {

/// What the names in one query are relative to.
struct NameScope {
  std::string schema;
  /// The label of the lake that holds the query.
  std::string lake;
  /// The name that the query's lake had when the query was stored.
  std::string own_name;

  /// Packs the scope into the text that the binder carries as its default schema. Decode also takes a bare schema name.
  std::string Encode() const;
  static NameScope Decode(std::string_view text);
};

/// Returns the encoded NameScope of a view's query. `lake` is the label of the lake that holds the view.
std::string ScopeOf(const Definition& definition, const std::string& lake = {});

/// The lakes that a home lake can reach, at one moment. Each has a label: empty for the home lake, the name of an
/// attachment, or `a:b` for a lake that only the lake `a` has attached, as `b`. Each list of attachments is read, and
/// each lake opened, at most once and on demand. Safe to share between threads.
class AttachedLakes {
 public:
  explicit AttachedLakes(Lake& home) : home_(&home) {}

  /// Throws kLakeNotFound for a label that is not attached, and kStorage for a lake that cannot be reached.
  Lake& Open(const std::string& label);
  /// Whether every attachment on the way from the home lake to this one allows writes.
  bool IsWritable(const std::string& label);
  /// Throws kViewIsReadOnly if the name is in a lake that is not writable.
  void RequireWritable(const ObjectName& name);
  bool HasAttachment(const std::string& name);
  /// Whether the lower-case `name` means the scope's own lake, or a lake that is attached to it.
  bool NamesLake(const std::string& name, const NameScope& scope);

  /// Resolves an object's name of one to four parts. It opens no lake but that of the scope.
  ObjectName Resolve(std::span<const std::string> parts, const NameScope& scope);
  /// Converts a name as the lake `label` spells it into the home lake's name for the same object.
  ObjectName Translate(const std::string& label, ObjectName name);

  /// Treats the attachment as one of the home lake's from now on, without storing it.
  void Suppose(const Attachment& attachment);

 private:
  const std::vector<Attachment>& AttachmentsOf(const std::string& label);
  const Attachment& AttachmentAt(const std::string& label);
  bool IsAttachedTo(const std::string& label, const std::string& name) {
    return FindAttachment(AttachmentsOf(label), name) != nullptr;
  }
  /// Resolves `lake` or `workspace.lake` to a label.
  std::string ResolveLake(std::span<const std::string> parts, const NameScope& scope);
  std::string LabelOf(const std::string& parent, const std::string& name);
  Lake& Reach(const std::string& label);

  Lake* home_;
  std::recursive_mutex mutex_;
  std::map<std::string, std::vector<Attachment>> attachments_;
  std::map<std::string, std::variant<Lake*, Error>> opened_;
};

}  // namespace mlv::lake
