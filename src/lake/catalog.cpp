#include "lake/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <thread>

#include "base/append.h"
#include "base/error_code.h"
#include "base/parallel.h"
#include "base/text.h"
#include "delta/log.h"
#include "engine/sources.h"
#include "lake/files/direct_reads.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/ledger_tables.h"

namespace mlv::lake {
namespace {

std::string SuggestObjects(const Lake& lake, const ObjectName& missing) {
  if (lake.base() && !IsLedger(missing) && HasLog(TableFolder(*lake.base(), missing)))
    return fmt::format("This lake reads it from {}, so here it can only be queried.", lake.base()->path());
  std::vector<std::string> elsewhere;
  std::vector<std::string> siblings;
  const std::vector<std::string> schemas = ListSchemas(lake.root());
  for (const std::string& schema : schemas) {
    for (const ObjectName& candidate : ListCandidates(lake.root(), schema)) {
      if (candidate == missing.WithoutLake()) continue;
      if (candidate.name == missing.name)
        elsewhere.push_back(ObjectName{candidate.schema, candidate.name, missing.lake}.Quoted());
      if (candidate.schema == missing.schema) siblings.push_back(candidate.name);
    }
  }
  if (!elsewhere.empty()) return fmt::format("Did you mean {}?", elsewhere.front());
  if (!IsLake(lake.root())) return fmt::format("There is no lake at {} yet.", lake.location());
  if (SchemaExists(lake.root(), missing.schema)) return SuggestNames(missing.name, siblings);
  const std::string nearest = SuggestNames(missing.schema, schemas);
  return fmt::format("There is no schema {}.{}{}", Quote(missing.schema), nearest.empty() ? "" : " ", nearest);
}

}  // namespace

Catalog::Catalog(Lake& lake)
    : lake_(&lake),
      lakes_(std::make_unique<AttachedLakes>(lake)),
      row_differences_(std::make_unique<RowDifferences>()),
      direct_reads_(std::make_unique<DirectReads>()) {}

Catalog::~Catalog() = default;

std::variant<plan::TablePtr, plan::InlineView> Catalog::Resolve(const plan::TableRequest& request) {
  const ObjectName name = NameOf(request);
  const ObjectPtr object = GetReadable(name);
  if (request.version || request.timestamp_micros) {
    const delta::Log log(object->RequireSnapshot()->location(), lake_->database());
    const auto snapshot =
        request.version ? log.AtVersion(*request.version) : log.AtTimestamp(*request.timestamp_micros);
    return MakeObject(*lake_, name, snapshot)->rows;
  }
  if (object->kind != ObjectKind::kPlainView) {
    object->RequireSnapshot();
    return object->rows;
  }
  const Definition& definition = object->RequireDefinition();
  RequireAttachments(definition);
  return plan::InlineView{.name = object->Qualifier(*lake_),
                          .query = definition.query,
                          .query_columns = definition.query_columns,
                          .columns = definition.columns,
                          .default_schema = ScopeOf(definition, name.lake),
                          .settings = definition.settings};
}

plan::PlanPtr Catalog::ResolveFiles(const plan::FileRequest& request) {
  Catalog& owner = Of(NameScope::Decode(request.default_schema).lake);
  return owner.direct_reads_->Read(owner.lake(), request);
}

ObjectName Catalog::NameOf(const plan::TableRequest& request) {
  const NameScope scope = NameScope::Decode(request.default_schema);
  ObjectName name = lakes_->Resolve(request.name.parts, scope);
  if (request.name.parts.size() != 2 || FindReadable(name)) return name;
  // In Databricks's pipelines, LIVE.x means x. In Fabric, lakehouse.x means a table of a lakehouse without schemas.
  // Both forms work here, unless there is a schema of that name.
  const bool is_prefix = name.schema == kLivePrefix;
  if ((!is_prefix && !lakes_->NamesLake(name.schema, scope)) ||
      SchemaExists(lakes_->Open(name.lake).root(), name.schema))
    return name;
  if (is_prefix) return lakes_->Resolve(std::span(request.name.parts).last(1), scope);
  return lakes_->Resolve(std::array{name.schema, std::string(kDefaultSchema), name.name}, scope);
}

Catalog& Catalog::Of(const std::string& label) {
  if (label.empty()) return *this;
  Lake& other = lakes_->Open(label);
  if (&other == first_->lake_) return *first_;
  const std::scoped_lock lock(first_->mutex_);
  std::unique_ptr<Catalog>& catalog = first_->others_[&other];
  if (!catalog) {
    catalog = std::make_unique<Catalog>(other);
    catalog->first_ = first_;
  }
  return *catalog;
}

ObjectPtr Catalog::FindAttached(const ObjectName& name) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto pinned = objects_.find(name); pinned != objects_.end()) return pinned->second;
  }
  try {
    const ObjectPtr original = Of(name.lake).FindReadable(name.WithoutLake());
    if (!original) return nullptr;
    const ObjectPtr object = Translate(*original, name);
    const std::scoped_lock lock(mutex_);
    Translated& known = attached_[name];
    if (known.original != original) known = {.original = original, .object = object};
    return known.object;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return std::make_shared<const Object>(Object{.name = name, .fault = error});
  }
}

ObjectPtr Catalog::Translate(const Object& original, const ObjectName& name) {
  Object object = original;
  object.name = name;
  if (object.snapshot) object.rows = std::make_shared<engine::DeltaSource>(object.Qualifier(*lake_), object.snapshot);
  if (std::optional<Definition>& view = object.definition) {
    for (ObjectName& source : view->sources) source = lakes_->Translate(name.lake, source);
    const auto locate = [&](std::string& location) {
      if (!IsOutsideLake(location)) location = lakes_->Open(name.lake).root().Child(location).path();
    };
    if (view->files) locate(view->files->location);
    std::ranges::for_each(view->folders, locate);
  }
  return std::make_shared<const Object>(std::move(object));
}

void Catalog::RequireAttachments(const Definition& view) {
  for (const ObjectName& source : view.sources) {
    const ObjectPtr object = source.is_attached() ? FindReadable(source) : nullptr;
    if (object && object->fault && object->fault->code() == ErrorCode::kLakeNotFound) throw Error(*object->fault);
  }
}

ObjectPtr Catalog::Find(const ObjectName& name) {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = objects_.find(name); found != objects_.end()) return found->second;
  }
  const ObjectPtr object = Read(name);
  const std::scoped_lock lock(mutex_);
  return objects_.try_emplace(name, object).first->second;
}

ObjectPtr Catalog::Get(const ObjectName& name) {
  ObjectPtr object = Find(name);
  if (!object) ThrowNotFound(*lake_, name);
  return object;
}

ObjectPtr Catalog::FindReadable(const ObjectName& name) {
  if (name.is_attached()) return FindAttached(name);
  ObjectPtr object = Find(name);
  if (object || !lake_->base()) return object;
  const std::scoped_lock lock(mutex_);
  if (!borrowed_.contains(name)) borrowed_[name] = ReadBorrowedObject(*lake_, name);
  return borrowed_.at(name);
}

ObjectPtr Catalog::GetReadable(const ObjectName& name) {
  ObjectPtr object = FindReadable(name);
  if (!object) ThrowNotFound(lakes_->Open(name.lake), name);
  return object;
}

ObjectPtr Catalog::GetView(const ObjectName& name) {
  ObjectPtr view = Find(name);
  if (!view) ThrowNotFound(*lake_, name, ErrorCode::kViewNotFound, KindName(ObjectKind::kMaterializedView));
  view->RequireKind(ObjectKind::kMaterializedView);
  return view;
}

ObjectPtr Catalog::GetReadableView(const ObjectName& name) {
  const ObjectPtr view = FindReadable(name);
  return view && view->kind == ObjectKind::kMaterializedView ? view : GetView(name);
}

std::vector<ObjectPtr> Catalog::List(const std::string& schema) {
  const std::vector<ObjectName> names = ListCandidates(lake_->root(), schema);
  std::vector<ObjectPtr> objects(names.size());
  constexpr size_t kObjectsPerThread = 64;
  const size_t cores = std::min<size_t>(std::thread::hardware_concurrency(), names.size() / kObjectsPerThread);
  ForEachInParallel(names.size(), std::max(lake_->root().parallelism(), cores),
                    [&](size_t index) { objects[index] = Find(names[index]); });
  std::erase(objects, nullptr);
  return objects;
}

std::vector<ObjectPtr> Catalog::List() {
  // Few schemas are read at once, since each one reads its objects in parallel too.
  constexpr size_t kSchemasAtOnce = 4;
  const std::vector<std::string> schemas = ListSchemas(lake_->root());
  std::vector<std::vector<ObjectPtr>> by_schema(schemas.size());
  ForEachInParallel(schemas.size(), std::min(lake_->root().parallelism(), kSchemasAtOnce),
                    [&](size_t index) { by_schema[index] = List(schemas[index]); });
  std::vector<ObjectPtr> objects;
  for (const std::vector<ObjectPtr>& some : by_schema) Append(objects, some);
  return objects;
}

const delta::ChangeResult& Catalog::ChangeSince(const Object& table, const std::string& table_id,
                                                delta::Version version) {
  const std::tuple key(table.snapshot, table_id, version);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto found = changes_.find(key); found != changes_.end()) return found->second;
  }
  delta::ChangeResult change = delta::ReadChange(delta::Log(table.place, lake_->database()), table_id, version,
                                                 table.snapshot, lake_->RecallStartOfChange(table.place));
  if (const auto* found = std::get_if<delta::TableChange>(&change)) lake_->RememberStartOfChange(found->before);
  const std::scoped_lock lock(mutex_);
  return changes_.try_emplace(key, std::move(change)).first->second;
}

void Catalog::Advance(ObjectPtr object) {
  const std::scoped_lock lock(mutex_);
  ObjectPtr& pinned = objects_[object->name];
  pinned = std::move(object);
}

void Catalog::Hide(const ObjectName& name) {
  const std::scoped_lock lock(mutex_);
  objects_[name] = nullptr;
}

void Catalog::Forget(const ObjectName& name) {
  const std::scoped_lock lock(mutex_);
  objects_.erase(name);
}

plan::TableRequest RequestFor(const ObjectName& name) {
  plan::TableRequest request;
  request.name.parts = {name.name};
  request.default_schema = NameScope{.schema = name.schema, .lake = name.lake}.Encode();
  return request;
}

void ThrowNotFound(const Lake& lake, const ObjectName& name) {
  ThrowNotFound(lake, name, ErrorCode::kTableNotFound, "table or view");
}

void ThrowNotFound(const Lake& lake, const ObjectName& name, ErrorCode code, std::string_view noun) {
  throw Error({.code = code,
               .message = fmt::format("there is no {} {}", noun, name.Quoted()),
               .hint = SuggestObjects(lake, name)});
}

}  // namespace mlv::lake
