#include "project/testing/outline.h"

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

#include "base/text.h"
#include "lake/attached_lakes.h"
#include "lake/flows.h"
#include "plan/binder.h"
#include "sql/table_names.h"

namespace mlv::project::testing {
namespace {

/// A catalog of objects that have only a name, properties and sources.
class StubCatalog final : public lake::Catalog {
 public:
  explicit StubCatalog(lake::Lake& lake) : lake::Catalog(lake) {}

  lake::Object& Named(const lake::ObjectName& name) {
    return stubs_.try_emplace(name, lake::Object{.name = name, .kind = lake::ObjectKind::kMaterializedView})
        .first->second;
  }

  std::vector<lake::ObjectPtr> List() override {
    std::vector<lake::ObjectPtr> objects;
    objects.reserve(stubs_.size());
    for (const auto& [name, object] : stubs_) objects.push_back(std::make_shared<const lake::Object>(object));
    return objects;
  }
  using lake::Catalog::List;

 private:
  std::map<lake::ObjectName, lake::Object> stubs_;
};

std::vector<ast::QualifiedName> ParentsOf(const ast::CreateLakeView& view) {
  std::vector<ast::QualifiedName> parents;
  for (const ast::Constraint& constraint : view.constraints) {
    if (const auto* key = std::get_if<ast::ForeignKeyRule>(&constraint.rule.node)) parents.push_back(key->parent);
  }
  return parents;
}

std::set<lake::ObjectName> SourcesOf(const Project& project, const Declaration& declaration,
                                     lake::AttachedLakes& lakes) {
  std::set<lake::ObjectName> sources;
  const auto add = [&](const std::vector<ast::QualifiedName>& names) {
    for (const ast::QualifiedName& name : names) {
      try {
        const bool has_prefix = name.parts.size() == 2 && EqualsIgnoreCase(name.parts[0], lake::kLivePrefix) &&
                                !project.schemas.contains(std::string(lake::kLivePrefix));
        sources.insert(
            lakes.Resolve(std::span(name.parts).subspan(has_prefix ? 1 : 0), {.schema = declaration.session.schema}));
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): binding the view says what is wrong with the name
      }
    }
  };
  if (const auto* view = std::get_if<ast::CreateLakeView>(&declaration.statement.node)) add(ParentsOf(*view));
  // A foreign key may refer to the view itself.
  sources.erase(declaration.name);
  for (const ast::QueryPtr& query : QueriesOf(declaration)) add(plan::ObjectsNamedIn(*query));
  // An undeclared function is no source, since it may be one that only Spark has.
  std::erase_if(sources, [&](const lake::ObjectName& name) {
    return name.is_of_function() && !project.declarations.contains(name);
  });
  return sources;
}

std::vector<ast::Property> WrittenProperties(const Declaration& declaration) {
  const auto& node = declaration.statement.node;
  if (const auto* view = std::get_if<ast::CreateLakeView>(&node)) return view->clauses.properties;
  if (const auto* table = std::get_if<ast::CreateTable>(&node)) return table->clauses.properties;
  return std::get<ast::CreateView>(node).properties;
}

// A view's own mlv.area property wins, and then the first area whose selectors match the view.
void MarkAreas(const Config& config, StubCatalog& stubs) {
  if (config.areas.empty()) return;
  const lake::Graph graph(stubs, {});
  for (const auto& [area, selectors] : config.areas) {
    for (const std::string& selector : selectors) {
      try {
        for (const lake::ObjectName& name : lake::SelectViews(stubs.lake(), graph, {&selector, 1}))
          stubs.Named(name).properties.try_emplace(lake::kAreaProperty, area);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it may name a task, or an object only a lake has
      }
    }
  }
}

}  // namespace

lake::Graph OutlineOf(const Project& project, lake::Lake& lake, const std::set<lake::ObjectName>& others) {
  StubCatalog stubs(lake);
  for (const lake::ObjectName& name : others) stubs.Named(name);
  for (const auto& [name, declaration] : project.declarations) {
    if (declaration.kind == lake::ObjectKind::kTask) continue;
    const std::set<lake::ObjectName> sources = SourcesOf(project, declaration, stubs.lakes());
    for (const lake::ObjectName& source : sources) stubs.Named(source);
    lake::Object& stub = stubs.Named(name);
    stub.definition = lake::Definition{.sources = {sources.begin(), sources.end()}};
    for (const ast::Property& property : WrittenProperties(declaration)) stub.properties[property.key] = property.value;
  }
  MarkAreas(project.config, stubs);
  return {stubs, {}};
}

const Declaration* FindDeclaration(const Project& project, const lake::ObjectName& name) {
  const auto found = project.declarations.find(name);
  return found == project.declarations.end() || found->second.kind == lake::ObjectKind::kTask ? nullptr
                                                                                              : &found->second;
}

ast::QueryPtr QueryOf(const Declaration& declaration) {
  if (const auto* view = std::get_if<ast::CreateLakeView>(&declaration.statement.node)) return view->query;
  const auto* view = std::get_if<ast::CreateView>(&declaration.statement.node);
  return view != nullptr ? view->query : nullptr;
}

std::vector<ast::QueryPtr> QueriesOf(const Declaration& declaration) {
  std::vector<ast::QueryPtr> queries{QueryOf(declaration)};
  const auto add = [&](const ast::Flow& flow) { queries.insert(queries.end(), {flow.query, flow.next_version}); };
  const auto* view = std::get_if<ast::CreateLakeView>(&declaration.statement.node);
  if (view != nullptr && view->flow) add(*view->flow);
  for (const lake::Flow& flow : declaration.flows) add(lake::ParseFlow(flow));
  std::erase(queries, nullptr);
  return queries;
}

bool ReadsFiles(const Declaration& declaration) {
  const auto* view = std::get_if<ast::CreateLakeView>(&declaration.statement.node);
  const auto names_files = [](const ast::QueryPtr& query) { return !sql::FilesNamedIn(*query).empty(); };
  return view != nullptr && (view->files || std::ranges::any_of(QueriesOf(declaration), names_files));
}

}  // namespace mlv::project::testing
