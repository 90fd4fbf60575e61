#include "lake/object.h"

#include <fmt/format.h>

#include <array>

#include "base/error_code.h"
#include "base/value_text.h"
#include "engine/sources.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"
#include "lake/record.h"
#include "lake/shortcut.h"

namespace mlv::lake {
namespace {

Definition ReadDefinition(const Object& view) {
  RefuseNewerFormat(ParseInteger(view.snapshot->Property(kFormatProperty).value_or("")).value_or(0), view.Describe(),
                    kFormatWithHistory);
  return DecodeDefinition(view.snapshot->Property(kDefinitionProperty).value_or(""),
                          "the definition of " + view.name.Quoted());
}

ObjectPtr ReadViewOrShortcut(Lake& lake, const storage::Place& root, const ObjectName& name) {
  const storage::Place file = PlainViewFile(root, name);
  const auto bytes = file.Read();
  if (!bytes) return nullptr;
  const ObjectPtr shortcut = ReadShortcut(lake, root, name, *bytes);
  return shortcut ? shortcut : MakePlainView(file, name, *bytes);
}

ObjectPtr ReadObjectAt(Lake& lake, const storage::Place& root, const ObjectName& name) {
  if (name.is_attached()) ThrowInOtherLake(name.lake);
  const storage::Place folder = TableFolder(root, name);
  delta::SnapshotPtr snapshot;
  try {
    snapshot = lake.ReadLatest(folder);
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    const ObjectKind kind = HasRecords(folder) ? ObjectKind::kMaterializedView : ObjectKind::kTable;
    return std::make_shared<const Object>(Object{.name = name, .kind = kind, .place = folder, .fault = error});
  }
  return snapshot ? MakeObject(lake, name, std::move(snapshot)) : ReadViewOrShortcut(lake, root, name);
}

}  // namespace

std::string_view KindName(ObjectKind kind) {
  constexpr std::array<std::string_view, 6> kNames{"table", "materialized view", "view", "task", "folder", "missing"};
  return kNames.at(static_cast<size_t>(kind));
}

std::string_view NameOfKind(ObjectKind kind, const ObjectName& name, bool is_streaming) {
  if (kind == ObjectKind::kPlainView && name.is_of_function()) return "function";
  return is_streaming ? "streaming table" : KindName(kind);
}

const delta::SnapshotPtr& Object::RequireSnapshot() const {
  if (snapshot) return snapshot;
  if (fault) throw Error(*fault);
  throw Error(ErrorCode::kWrongObjectType, name.Quoted() + " is a plain view, which stores no rows");
}

const Definition& Object::RequireDefinition() const {
  if (definition) return *definition;
  if (fault) throw Error(*fault);
  throw Error(ErrorCode::kWrongObjectType, name.Quoted() + " is a table, not a view");
}

void Object::RequireKind(ObjectKind expected) const {
  if (kind == expected) return;
  constexpr std::array<std::string_view, 3> kKeywords{"TABLE", "MATERIALIZED LAKE VIEW", "VIEW"};
  throw Error({.code = ErrorCode::kWrongObjectType,
               .message = fmt::format("{} is a {}, not a {}", name.Quoted(), KindName(kind), KindName(expected)),
               .hint = fmt::format("In statements such as DROP and ALTER, write {} before its name.",
                                   kKeywords.at(static_cast<size_t>(kind)))});
}

void Object::RequireChangeable() const {
  if (shortcut) {
    throw Error({.code = ErrorCode::kViewIsReadOnly,
                 .message = fmt::format("{} is a shortcut to {}, and can only be read", name.Quoted(), *shortcut),
                 .hint = "Change the table where it belongs. DROP TABLE removes only the shortcut."});
  }
  RefuseManagedByFabric(properties, name.Quoted());
}

std::vector<std::string> Object::Qualifier(const Lake& lake) const {
  return name.is_attached() ? name.Parts() : std::vector{lake.name(), name.schema, name.name};
}

std::string_view Object::NameOfKind() const {
  return shortcut ? "shortcut" : lake::NameOfKind(kind, name, definition && definition->is_streaming);
}

std::string Object::Describe() const {
  return fmt::format("{} {}", shortcut ? KindName(kind) : NameOfKind(), name.Quoted());
}

ObjectPtr ReadObject(Lake& lake, const ObjectName& name) { return ReadObjectAt(lake, lake.root(), name); }

ObjectPtr ReadBorrowedObject(Lake& lake, const ObjectName& name) {
  return lake.base() && !IsLedger(name) ? ReadObjectAt(lake, *lake.base(), name) : nullptr;
}

ObjectPtr MakeObject(const Lake& lake, const ObjectName& name, delta::SnapshotPtr snapshot) {
  Object object{.name = name,
                .place = snapshot->location(),
                .comment = snapshot->metadata().description,
                .properties = snapshot->metadata().properties,
                .snapshot = std::move(snapshot)};
  object.rows = std::make_shared<engine::DeltaSource>(object.Qualifier(lake), object.snapshot);
  if (object.properties.contains(kFormatProperty) && !IsManagedByFabric(object.properties)) {
    object.kind = ObjectKind::kMaterializedView;
    try {
      object.definition = ReadDefinition(object);
    } catch (const Error& error) {
      object.fault = error;
    }
  }
  return std::make_shared<const Object>(std::move(object));
}

ObjectPtr MakePlainView(const storage::Place& file, const ObjectName& name, std::string_view bytes) {
  Object view{.name = name, .kind = ObjectKind::kPlainView, .place = file};
  try {
    PlainView stored = DecodePlainView(bytes, file.path());
    view.definition = std::move(stored.definition);
    view.comment = std::move(stored.comment);
    view.properties = std::move(stored.properties);
  } catch (const Error& error) {
    view.fault = error;
  }
  return std::make_shared<const Object>(std::move(view));
}

void ThrowExists(const Object& object, std::string hint) {
  throw Error(
      {.code = ErrorCode::kTableExists, .message = object.Describe() + " already exists", .hint = std::move(hint)});
}

}  // namespace mlv::lake
