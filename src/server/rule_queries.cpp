#include "server/rule_queries.h"

#include <fmt/ranges.h>

#include "base/text.h"
#include "sql/parser.h"

namespace mlv::server {
namespace {

/// Formats `pattern` for each column, with {0} as the column and {1} as its counterpart, and joins the terms.
std::string ForEachColumn(const std::vector<ast::Identifier>& columns, std::string_view pattern, std::string_view joint,
                          const std::vector<ast::Identifier>& counterparts = {}) {
  std::vector<std::string> terms;
  terms.reserve(columns.size());
  for (size_t index = 0; index < columns.size(); ++index) {
    const std::string counterpart = counterparts.empty() ? "" : Quote(counterparts[index].name);
    terms.push_back(fmt::format(fmt::runtime(pattern), Quote(columns[index].name), counterpart));
  }
  return fmt::to_string(fmt::join(terms, joint));
}

}  // namespace

std::string SettingsSql(const lake::Definition& view) {
  return fmt::format("USE {};\nSET TIME ZONE {};\nSET spark.sql.ansi.enabled = {};\n",
                     QuoteIfNeeded(view.default_schema), QuoteString(view.settings.time_zone), view.settings.ansi);
}

std::optional<std::string> ConditionOfCheck(std::string_view rule) {
  const ast::Rule parsed = sql::ParseRule(rule);
  const auto* check = std::get_if<ast::CheckRule>(&parsed.node);
  if (check == nullptr) return std::nullopt;
  return fmt::format("coalesce({}, FALSE)",
                     rule.substr(check->condition->position.offset, check->condition->position.length));
}

std::optional<std::string> ViolatingRowsSql(std::string_view rule, const std::string& relation) {
  if (const auto condition = ConditionOfCheck(rule))
    return fmt::format("SELECT * FROM {} WHERE NOT {}", relation, *condition);
  const ast::Rule parsed = sql::ParseRule(rule);
  if (const auto* key = std::get_if<ast::UniqueRule>(&parsed.node)) {
    return fmt::format("SELECT * FROM {} QUALIFY if({}, {}, count(*) OVER (PARTITION BY {}) > 1)", relation,
                       ForEachColumn(key->columns, "{0} IS NULL", " OR "), key->is_primary,
                       ForEachColumn(key->columns, "{0}", ", "));
  }
  const auto* key = std::get_if<ast::ForeignKeyRule>(&parsed.node);
  if (key == nullptr) return std::nullopt;
  std::vector<std::string> parent = key->parent.parts;
  for (std::string& part : parent) part = Quote(part);
  return fmt::format("SELECT * FROM {} AS child LEFT ANTI JOIN {} AS parent ON {} WHERE {}", relation,
                     fmt::join(parent, "."),
                     ForEachColumn(key->columns, "child.{0} = parent.{1}", " AND ", key->parent_columns),
                     ForEachColumn(key->columns, "child.{0} IS NOT NULL", " AND "));
}

}  // namespace mlv::server
