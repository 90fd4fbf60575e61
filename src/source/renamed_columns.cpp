#include "source/renamed_columns.h"

#include <fmt/format.h>

#include <map>
#include <set>

#include "base/error_code.h"
#include "base/text.h"
#include "formats/column_set.h"
#include "lake/catalog.h"
#include "lake/graph.h"
#include "sql/lexer.h"
#include "view/binding.h"

namespace mlv::source {
namespace {

/// Returns the NameKey of every word in the query, flows and constraints, except aliases. A `*` only passes a column
/// on, and does not count as using it.
std::set<std::string> NamesIn(const lake::Definition& definition) {
  std::string text = definition.query;
  for (const lake::Constraint& constraint : definition.constraints) text += "\n" + constraint.rule;
  for (const lake::Flow& flow : definition.flows) text += "\n" + flow.body;
  std::set<std::string> names;
  sql::Lexer lexer(text, 0);
  bool is_alias = false;
  for (sql::Token token = lexer.Next(); token.kind != sql::TokenKind::kEnd; token = lexer.Next()) {
    if (token.IsName() && !is_alias) names.insert(formats::NameKey(sql::Unquote(token)));
    is_alias = token.Is("AS");
  }
  return names;
}

std::set<std::string> ColumnsUsedBy(lake::Catalog& catalog, const lake::Object& reader, const lake::Object& view) {
  if (!reader.definition) return {};
  if (reader.kind != lake::ObjectKind::kMaterializedView || view::FindFault(catalog, reader))
    return NamesIn(*reader.definition);
  std::set<std::string> names;
  view::BoundView bound = view::BindStoredView(catalog, reader);
  if (bound.flows) return NamesIn(*reader.definition);
  for (const size_t position : bound.columns_read[view.name])
    names.insert(formats::NameKey(view.RequireSnapshot()->schema().at(position).name));
  return names;
}

/// Maps the NameKey of each column that is in use to a view that uses it.
std::map<std::string, lake::ObjectName> FindUsers(lake::Lake& lake, const lake::ObjectName& name,
                                                  const std::set<std::string>& own_names) {
  std::map<std::string, lake::ObjectName> users;
  for (const std::string& column : own_names) users.emplace(column, name);
  lake::Catalog catalog(lake);
  const lake::ObjectPtr view = catalog.Find(name);
  if (!view) return users;
  for (const lake::ObjectName& reader : lake::Graph(catalog, {}).Readers(name)) {
    for (const std::string& column : ColumnsUsedBy(catalog, *catalog.Get(reader), *view)) users.emplace(column, reader);
  }
  return users;
}

}  // namespace

void RefuseRenamedColumns(lake::Lake& lake, const lake::ObjectName& name, const lake::Definition& definition,
                          const ingest::FolderChange& folder, const ingest::Ingestion& ingestion) {
  if (ingestion.possible_renames().empty()) return;
  std::set<std::string> expected = NamesIn(definition);
  const std::map<std::string, lake::ObjectName> users = FindUsers(lake, name, expected);
  expected.merge(formats::NameKeys(FieldNames(folder.settings.declared)));
  for (ingest::PossibleRename rename : ingestion.possible_renames()) {
    std::erase_if(rename.added, [&](const std::string& column) { return expected.contains(formats::NameKey(column)); });
    std::erase_if(rename.lacking, [&](const std::string& column) { return !users.contains(formats::NameKey(column)); });
    if (rename.added.empty() || rename.lacking.empty()) continue;
    const std::string& old = rename.lacking[0];
    throw Error(
        {.code = ErrorCode::kSchemaMismatch,
         .message =
             fmt::format("{} lacks the column {}, which {} uses, and is the first to have {}, so it seems renamed",
                         rename.file, Quote(old), users.at(formats::NameKey(old)).Quoted(), QuoteAll(rename.added)),
         .hint = fmt::format("If it is, correct the file, or define the view with a query that joins the two, such as "
                             "coalesce({}, {}). If it is not, declare what is new in the list after the view's name.",
                             QuoteIfNeeded(old), QuoteIfNeeded(rename.added[0]))});
  }
}

}  // namespace mlv::source
