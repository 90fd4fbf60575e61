#include "lake/attached_lakes.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/lake.h"
#include "lake/layout.h"

namespace mlv::lake {
namespace {

// Neither character is allowed in a name.
constexpr char kLabelSeparator = ':';
constexpr char kScopeSeparator = '/';

std::string ParentLabel(const std::string& label) {
  const size_t end = label.rfind(kLabelSeparator);
  return end == std::string::npos ? "" : label.substr(0, end);
}

}  // namespace

std::string NameScope::Encode() const { return schema + kScopeSeparator + lake + kScopeSeparator + own_name; }

NameScope NameScope::Decode(std::string_view text) {
  const size_t first = text.find(kScopeSeparator);
  if (first == std::string_view::npos) return {.schema = std::string(text)};
  const size_t second = text.find(kScopeSeparator, first + 1);
  return {.schema = std::string(text.substr(0, first)),
          .lake = std::string(text.substr(first + 1, second - first - 1)),
          .own_name = std::string(text.substr(second + 1))};
}

std::string ScopeOf(const Definition& definition, const std::string& lake) {
  return NameScope{.schema = definition.default_schema, .lake = lake, .own_name = definition.lake_name}.Encode();
}

Lake& AttachedLakes::Open(const std::string& label) {
  if (label.empty()) return *home_;
  const std::scoped_lock lock(mutex_);
  if (!opened_.contains(label)) {
    try {
      opened_.emplace(label, &Reach(label));
    } catch (const Error& error) {
      if (error.code() == ErrorCode::kCancelled) throw;
      opened_.emplace(label, error);
    }
  }
  if (const auto* fault = std::get_if<Error>(&opened_.at(label))) throw Error(*fault);
  return *std::get<Lake*>(opened_.at(label));
}

Lake& AttachedLakes::Reach(const std::string& label) {
  const Attachment& attachment = AttachmentAt(label);
  try {
    const storage::Place root = storage::Place::Parse(attachment.location);
    if (!IsLake(root)) throw Error(ErrorCode::kStorage, "there is no lake at " + root.path());
    if (IsSameFolder(root, home_->root())) throw Error(ErrorCode::kStorage, root.path() + " is this lake itself");
    return home_->Neighbour(root);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    throw Error({.code = ErrorCode::kStorage,
                 .message = fmt::format("the attached lake {} cannot be reached: {}", Quote(label), error.message()),
                 .hint = error.details().hint.empty() ? "If it has moved, DETACH it and ATTACH it at its new location."
                                                      : error.details().hint});
  }
}

const std::vector<Attachment>& AttachedLakes::AttachmentsOf(const std::string& label) {
  const std::scoped_lock lock(mutex_);
  if (!attachments_.contains(label)) attachments_.emplace(label, ListAttachments(Open(label)));
  return attachments_.at(label);
}

const Attachment& AttachedLakes::AttachmentAt(const std::string& label) {
  const std::string parent = ParentLabel(label);
  const std::string name = label.substr(parent.empty() ? 0 : parent.size() + 1);
  if (const Attachment* attachment = FindAttachment(AttachmentsOf(parent), name)) return *attachment;
  throw Error({.code = ErrorCode::kLakeNotFound,
               .message = fmt::format("no lake is attached {}as {}", parent.empty() ? "" : "to " + Quote(parent) + " ",
                                      Quote(name)),
               .hint = "Attach it with ATTACH LAKE name LOCATION '...'."});
}

bool AttachedLakes::IsWritable(const std::string& label) {
  return label.empty() || (AttachmentAt(label).is_writable && IsWritable(ParentLabel(label)));
}

void AttachedLakes::RequireWritable(const ObjectName& name) {
  if (IsWritable(name.lake)) return;
  throw Error({.code = ErrorCode::kViewIsReadOnly,
               .message = fmt::format("{} is in a lake that is attached read-only", name.Quoted()),
               .hint = home_->base() ? "A development target writes to no other lake."
                                     : "To allow this, DETACH the lake and ATTACH it with READ WRITE."});
}

bool AttachedLakes::HasAttachment(const std::string& name) { return IsAttachedTo("", ToLower(name)); }

bool AttachedLakes::NamesLake(const std::string& name, const NameScope& scope) {
  return EqualsIgnoreCase(name, scope.own_name) || Open(scope.lake).IsCalled(name) || IsAttachedTo(scope.lake, name);
}

// A lake that already has a label keeps it, whatever `parent` calls it. So attachments that lead back to an earlier
// lake give no new label.
std::string AttachedLakes::LabelOf(const std::string& parent, const std::string& name) {
  if (parent.empty()) return name;
  if (const Attachment* attachment = FindAttachment(AttachmentsOf(parent), name)) {
    const storage::Place root = storage::Place::Parse(attachment->location);
    if (IsSameFolder(root, home_->root())) return "";
    for (const Attachment& own : AttachmentsOf("")) {
      if (IsSameFolder(root, storage::Place::Parse(own.location))) return own.name;
    }
    for (std::string passed = parent; !passed.empty(); passed = ParentLabel(passed)) {
      if (IsSameFolder(root, Open(passed).root())) return passed;
    }
  }
  return parent + kLabelSeparator + name;
}

ObjectName AttachedLakes::Resolve(std::span<const std::string> parts, const NameScope& scope) {
  if (parts.size() > 4) return home_->ResolveName(parts);  // This throws, since the name has too many parts.
  ObjectName name = home_->ResolveName(parts.last(std::min<size_t>(parts.size(), 2)), scope.schema);
  name.lake = parts.size() > 2 ? ResolveLake(parts.first(parts.size() - 2), scope) : scope.lake;
  return name;
}

std::string AttachedLakes::ResolveLake(std::span<const std::string> parts, const NameScope& scope) {
  const std::string whole = ToLower(fmt::to_string(fmt::join(parts, ".")));
  if (parts.size() > 1 && IsAttachedTo(scope.lake, whole)) return LabelOf(scope.lake, whole);
  const std::string name = ToLower(parts.back());
  if (EqualsIgnoreCase(name, scope.own_name)) return scope.lake;
  if (IsAttachedTo(scope.lake, name)) return LabelOf(scope.lake, name);
  const Lake& lake = Open(scope.lake);
  if (!lake.IsCalled(name)) lake.RefuseOtherLake(parts.back());
  return scope.lake;
}

ObjectName AttachedLakes::Translate(const std::string& label, ObjectName name) {
  std::string reached = label;
  if (name.is_attached()) {
    for (const std::string_view step : Split(name.lake, kLabelSeparator)) reached = LabelOf(reached, std::string(step));
  }
  name.lake = reached;
  return name;
}

void AttachedLakes::Suppose(const Attachment& attachment) {
  const std::scoped_lock lock(mutex_);
  AttachmentsOf("");
  std::vector<Attachment>& own = attachments_.at("");
  own.insert(own.begin(), attachment);
}

}  // namespace mlv::lake
