#include "lake/shortcut.h"

#include <fmt/format.h>

#include <memory>
#include <utility>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "engine/sources.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "storage/remote/url.h"

namespace mlv::lake {
namespace {

storage::Place TargetOfShortcut(const storage::Place& root, const std::string& location) {
  if (location.starts_with('/') || storage::IsUrl(location)) return storage::Place::Parse(location);
  if (location.starts_with("Files/") || location.starts_with("Tables/"))
    return storage::Place::Parse(root.Child(location).path());
  throw Error({.code = ErrorCode::kInvalidParameter,
               .message = fmt::format("{} cannot be the location of a shortcut", QuoteString(location)),
               .hint = "Give an absolute path, a URL, or a path in this lake that starts with Files/ or Tables/."});
}

void ReadTarget(Lake& lake, const storage::Place& root, Object& object) {
  object.place = TargetOfShortcut(root, object.shortcut.value());
  object.snapshot = lake.ReadLatest(object.place);
  if (!object.snapshot) throw Error(ErrorCode::kStorage, "there is no Delta table at " + object.place.path());
  object.rows = std::make_shared<engine::DeltaSource>(object.Qualifier(lake), object.snapshot);
  if (object.comment.empty()) object.comment = object.snapshot->metadata().description;
  // Properties that describe the table's role in its own lake, such as its project, do not apply in this one.
  object.properties = object.snapshot->metadata().properties;
  std::erase_if(object.properties, [](const auto& property) {
    return property.first.starts_with("mlv.") && property.first != kMaxAgeProperty;
  });
}

}  // namespace

std::string EncodeShortcut(const Shortcut& shortcut) {
  return Dump({{"format", kFormatVersion}, {"shortcut", shortcut.location}, {"comment", shortcut.comment}});
}

ObjectPtr OpenShortcut(Lake& lake, const ObjectName& name, const Shortcut& shortcut) {
  Object object{.name = name, .comment = shortcut.comment, .shortcut = shortcut.location};
  ReadTarget(lake, lake.root(), object);
  // The location is stored and shown, and the normalised URL has no secret in it.
  if (storage::IsUrl(shortcut.location)) object.shortcut = object.place.path();
  return std::make_shared<const Object>(std::move(object));
}

ObjectPtr ReadShortcut(Lake& lake, const storage::Place& root, const ObjectName& name, std::string_view bytes) {
  if (!Json::parse(bytes, nullptr, false).contains("shortcut")) return nullptr;
  Object object{.name = name, .place = PlainViewFile(root, name), .shortcut = ""};
  try {
    Decode(bytes, object.place.path(), [&](const Json& json) {
      RefuseNewerFormat(NumberAt(json, "format"), object.place.path());
      object.shortcut = TextAt(json, "shortcut");
      object.comment = TextAt(json, "comment");
    });
    ReadTarget(lake, root, object);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    ErrorDetails details = error.details();
    details.message = fmt::format("the shortcut {} cannot be read: {}", name.Quoted(), error.message());
    object.fault = Error(std::move(details));
  }
  return std::make_shared<const Object>(std::move(object));
}

}  // namespace mlv::lake
