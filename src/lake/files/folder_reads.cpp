#include "lake/files/folder_reads.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "base/append.h"
#include "lake/attached_lakes.h"
#include "lake/catalog.h"
#include "lake/files/location.h"
#include "lake/flows.h"
#include "lake/hashes.h"
#include "lake/object.h"
#include "plan/binder.h"
#include "sql/parser.h"
#include "sql/table_names.h"

namespace mlv::lake {
namespace {

std::vector<ast::QueryPtr> QueriesOfFlow(const Flow& flow) {
  const ast::Flow syntax = ParseFlow(flow);
  return syntax.next_version ? std::vector{syntax.query, syntax.next_version} : std::vector{syntax.query};
}

/// Answers from the definitions alone, since most views read no files and need not be parsed for this.
bool MayReadFiles(Catalog& catalog, const Definition& definition, std::set<ObjectName>& seen) {
  return !definition.folders.empty() || std::ranges::any_of(definition.sources, [&](const ObjectName& name) {
    const ObjectPtr source = seen.insert(name).second ? catalog.FindReadable(name) : nullptr;
    return source && source->kind == ObjectKind::kPlainView && source->definition &&
           MayReadFiles(catalog, *source->definition, seen);
  });
}

class FolderFinder {
 public:
  explicit FolderFinder(Catalog& catalog) : catalog_(catalog) {}

  /// `flow` names the flow that the query belongs to, if any.
  void Walk(const ast::Query& query, const Definition& scope, const std::optional<std::string>& flow) {
    for (const ast::FileRead& files : sql::FilesNamedIn(query))
      Add({.files = files, .time_zone = scope.settings.time_zone}, flow);
    for (const ast::QualifiedName& written : plan::ObjectsNamedIn(query)) {
      const ObjectPtr view =
          catalog_.FindReadable(catalog_.NameOf({.name = written, .default_schema = ScopeOf(scope)}));
      if (!view || view->kind != ObjectKind::kPlainView || !view->definition || view->name.is_attached()) continue;
      if (seen_.emplace(flow, view->name).second)
        Walk(*sql::ParseQuery(view->definition->query), *view->definition, flow);
    }
  }

  std::vector<FolderRead> reads;

 private:
  void Add(const plan::FileRequest& request, const std::optional<std::string>& flow) {
    // The binder refuses a stream outside a flow.
    if (request.files.is_stream && !flow) return;
    if (std::ranges::any_of(reads, [&](const FolderRead& read) { return read.Answers(request, flow.value_or("")); }))
      return;
    FolderRead read{.request = request,
                    .location = NormalizeLocation(catalog_.lake(), request.files.path),
                    .flow = request.files.is_stream ? flow : std::nullopt};
    read.slot = HashText(fmt::format("{} {} {} {}", read.flow.value_or("/"), request.files.path, request.files.options,
                                     request.time_zone))
                    .substr(0, 16);
    reads.push_back(std::move(read));
  }

  Catalog& catalog_;
  std::set<std::pair<std::optional<std::string>, ObjectName>> seen_;
};

/// Gives each stream its recorded slot, since it must keep its list of files even if its options or path have changed.
void KeepSlotsOfStreams(std::vector<FolderRead>& reads, const Record& record) {
  std::set<std::string> claimed;
  std::vector<bool> has_slot(reads.size());
  const auto claim = [&](const auto& matches) {
    for (size_t index = 0; index < reads.size(); ++index) {
      for (const auto& [slot, ingested] : record.ingested) {
        FolderRead& read = reads[index];
        if (has_slot[index] || ingested.flow != read.flow || !matches(read, slot, ingested) ||
            !claimed.insert(slot).second)
          continue;
        has_slot[index] = true;
        read.slot = slot;
        read.known_format = ingested.format;
      }
    }
  };
  claim([](const FolderRead& read, const std::string& slot, const IngestedRows&) { return read.slot == slot; });
  claim([](const FolderRead& read, const std::string&, const IngestedRows& ingested) {
    return read.flow && read.location == ingested.location;
  });
  claim([](const FolderRead& read, const std::string&, const IngestedRows&) { return read.flow.has_value(); });
  // A new stream's slot may collide with one that another stream has kept.
  for (size_t index = 0; index < reads.size(); ++index) {
    while (!has_slot[index] && record.ingested.contains(reads[index].slot))
      reads[index].slot = HashText(reads[index].slot).substr(0, 16);
  }
}

}  // namespace

std::vector<ast::QueryPtr> QueriesOf(const Definition& definition) {
  std::vector<ast::QueryPtr> queries;
  if (!definition.query.empty()) queries.push_back(sql::ParseViewQuery(definition.query));
  for (const Flow& flow : definition.flows) Append(queries, QueriesOfFlow(flow));
  return queries;
}

std::vector<std::string> FoldersNamedIn(const Lake& lake, const Definition& definition) {
  std::set<std::string> folders;
  for (const ast::QueryPtr& query : QueriesOf(definition)) {
    for (const ast::FileRead& files : sql::FilesNamedIn(*query)) folders.insert(NormalizeLocation(lake, files.path));
  }
  return {folders.begin(), folders.end()};
}

std::vector<FolderRead> FindFolderReads(Catalog& catalog, const Definition& definition,
                                        const std::optional<Record>& record) {
  if (definition.files) return {FolderRead()};
  if (std::set<ObjectName> seen; !MayReadFiles(catalog, definition, seen)) return {};
  FolderFinder finder(catalog);
  if (!definition.query.empty()) finder.Walk(*sql::ParseViewQuery(definition.query), definition, std::nullopt);
  for (const Flow& flow : definition.flows) {
    if (IsDone(flow, record)) continue;
    const Definition scope{
        .default_schema = flow.default_schema, .lake_name = definition.lake_name, .settings = flow.settings};
    for (const ast::QueryPtr& query : QueriesOfFlow(flow)) finder.Walk(*query, scope, flow.name);
  }
  if (record) KeepSlotsOfStreams(finder.reads, *record);
  return std::move(finder.reads);
}

}  // namespace mlv::lake
