#include "project/testing/inputs.h"

#include <fmt/format.h>

#include <map>
#include <set>
#include <string>

#include "base/text.h"
#include "lake/attached_lakes.h"
#include "project/testing/outline.h"

namespace mlv::project::testing {
namespace {

lake::ObjectName NameOfGiven(const ast::QualifiedName& input, const Test& test, const Declaration& view) {
  if (ReadsFiles(view) && input.parts.size() == 1 && EqualsIgnoreCase(input.parts[0], "files")) return view.name;
  lake::ObjectName name = statements::At(input.position, [&] {
    return lake::AttachedLakes(*test.session.lake).Resolve(input.parts, {.schema = test.session.schema});
  });
  if (name != view.name) return name;
  throw TestError("the view under test cannot be given", input.position,
                  ReadsFiles(view) ? "For the rows of its files, write GIVEN FILES." : "Give what it reads.");
}

bool IsComputable(const Declaration* declaration) {
  return declaration != nullptr && !QueriesOf(*declaration).empty() && !ReadsFiles(*declaration);
}

Error MissingInput(const std::string& input, const std::string& spelling, Position position) {
  return TestError("the test gives no rows for " + input, position,
                   fmt::format("Add GIVEN {0} (columns) VALUES ..., or GIVEN {0} (columns) NO ROWS.", spelling));
}

Error UnreadInput(const lake::ObjectName& name, Position position, const lake::ObjectName& view,
                  const lake::Graph& outline) {
  if (!outline.Upstream(view).contains(name))
    return TestError(fmt::format("{} does not depend on {}", view.Quoted(), name.Quoted()), position);
  return TestError(fmt::format("{} would not read {}", view.Quoted(), name.Quoted()), position,
                   "The views between them are given too. Give those or this, but not both.");
}

}  // namespace

Inputs MatchInputs(const Test& test, const Project& project, const lake::Graph& outline) {
  const auto& syntax = std::get<ast::UnitTest>(test.syntax.body);
  const Declaration& view = project.declarations.at(test.view.value());
  Inputs inputs;
  std::map<lake::ObjectName, Position> unread;
  for (const ast::Given& given : syntax.inputs) {
    const lake::ObjectName& name = inputs.given.emplace_back(NameOfGiven(given.input, test, view));
    if (!unread.emplace(name, given.input.position).second)
      inputs.errors.push_back(TestError(name.Quoted() + " is given twice", given.input.position));
  }
  if (ReadsFiles(view) && unread.erase(view.name) == 0)
    inputs.errors.push_back(MissingInput("the files of " + view.name.Quoted(), "FILES", syntax.view.position));

  std::set<lake::ObjectName> seen{view.name};
  std::vector<lake::ObjectName> computed{view.name};
  for (size_t next = 0; next < computed.size(); ++next) {
    const lake::GraphNode& reader = outline.Get(computed[next]);
    for (const lake::ObjectName& source : reader.sources) {
      if (!seen.insert(source).second || unread.erase(source) > 0) continue;
      if (IsComputable(FindDeclaration(project, source))) {
        computed.push_back(source);
      } else {
        inputs.errors.push_back(MissingInput(fmt::format("{}, which {} reads", source.Quoted(), reader.name.Quoted()),
                                             source.ToSql(), syntax.view.position));
      }
    }
  }
  for (const auto& [name, position] : unread) inputs.errors.push_back(UnreadInput(name, position, view.name, outline));
  inputs.between = outline.InDependencyOrder({computed.begin(), computed.end()});
  std::erase(inputs.between, view.name);
  return inputs;
}

}  // namespace mlv::project::testing
