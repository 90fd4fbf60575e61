#include "lake/attachment.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"

namespace mlv::lake {
namespace {

storage::Place AttachmentsFile(const storage::Place& root) { return StateFolder(root).Child("lakes.json"); }

void AddUnlessNamed(std::vector<Attachment>& attachments, const std::vector<Attachment>& more) {
  for (const Attachment& entry : more) {
    if (FindAttachment(attachments, entry.name) == nullptr) attachments.push_back(entry);
  }
}

}  // namespace

std::string FoldLakeName(std::span<const std::string> parts) {
  if (parts.size() > 2 || !std::ranges::all_of(parts, IsValidNamePart)) {
    throw Error({.code = ErrorCode::kInvalidName,
                 .message = "this cannot be the name of an attached lake",
                 .hint = "Write lake or workspace.lake, where each part could be the name of a schema."});
  }
  return ToLower(parts.size() == 1 ? parts[0] : parts[0] + "." + parts[1]);
}

bool IsSameFolder(const storage::Place& left, const storage::Place& right) {
  if (left.path() == right.path()) return true;
  std::error_code ignored;
  return left.IsLocal() && right.IsLocal() && std::filesystem::equivalent(left.path(), right.path(), ignored);
}

std::vector<Attachment> ReadStoredAttachments(const storage::Place& root) {
  const storage::Place file = AttachmentsFile(root);
  const std::optional<std::string> bytes = file.Read();
  if (!bytes) return {};
  return Decode(*bytes, file.path(), [&](const Json& json) {
    RefuseNewerFormat(NumberAt(json, "format"), file.path());
    std::vector<Attachment> attachments;
    for (const Json& entry : json.at("lakes"))
      attachments.push_back({TextAt(entry, "name"), TextAt(entry, "location"), entry.at("writable").get<bool>()});
    return attachments;
  });
}

void WriteAttachments(const Lake& lake, const std::vector<Attachment>& attachments) {
  Json json{{"format", kFormatVersion}, {"lakes", Json::array()}};
  for (const Attachment& entry : attachments)
    json["lakes"].push_back({{"name", entry.name}, {"location", entry.location}, {"writable", entry.is_writable}});
  AttachmentsFile(lake.root()).Replace(Dump(json));
}

std::vector<Attachment> ListAttachments(const Lake& lake) {
  std::vector<Attachment> attachments = lake.given_attachments();
  AddUnlessNamed(attachments, ReadStoredAttachments(lake.root()));
  if (const auto& base = lake.base()) {
    AddUnlessNamed(attachments, ReadStoredAttachments(*base));
    for (Attachment& entry : attachments) entry.is_writable = false;
  }
  std::ranges::sort(attachments, {}, &Attachment::name);
  return attachments;
}

std::vector<Attachment> UnstoredAttachments(const Lake& lake) {
  std::vector<Attachment> attachments = lake.given_attachments();
  if (attachments.empty()) return {};
  for (const Attachment& stored : ReadStoredAttachments(lake.root())) std::erase(attachments, stored);
  return attachments;
}

const Attachment* FindAttachment(const std::vector<Attachment>& attachments, const std::string& name) {
  const auto found = std::ranges::find(attachments, name, &Attachment::name);
  return found == attachments.end() ? nullptr : &*found;
}

void CheckAttachment(const Lake& lake, const Attachment& attachment, const std::vector<Attachment>& others) {
  if (lake.IsCalled(attachment.name)) {
    throw Error({.code = ErrorCode::kInvalidName,
                 .message = fmt::format("{} is the name of this lake", Quote(attachment.name)),
                 .hint = "Attach the other one under another name, or as workspace.lake."});
  }
  const storage::Place root = storage::Place::Parse(attachment.location);
  if (IsSameFolder(root, lake.root()))
    throw Error(ErrorCode::kInvalidParameter, root.path() + " is this lake, which cannot be attached to itself");
  for (const Attachment& other : others) {
    if (IsSameFolder(root, storage::Place::Parse(other.location)))
      throw Error(ErrorCode::kInvalidParameter, fmt::format("{} is attached as {}", root.path(), Quote(other.name)));
  }
}

}  // namespace mlv::lake
