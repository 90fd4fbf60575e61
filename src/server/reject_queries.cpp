#include "server/reject_queries.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/catalog.h"
#include "lake/object.h"
#include "server/bounded_output.h"
#include "server/rule_queries.h"

namespace mlv::server {
namespace {

// A misspelt rule must not look like a rule that no row breaks.
void RefuseUnknownRule(lake::Lake& lake, const lake::ObjectName& view, const std::string& rule) {
  const lake::ObjectPtr object = lake::ReadObject(lake, view);
  if (!object) return;
  std::vector<std::string> rules;
  for (const lake::Constraint& constraint : object->RequireDefinition().constraints) rules.push_back(constraint.name);
  if (std::ranges::any_of(rules, [&](const std::string& name) { return EqualsIgnoreCase(name, rule); })) return;
  throw Error({.code = ErrorCode::kUsage,
               .message = fmt::format("{} has no rule {}", view.Quoted(), Quote(rule)),
               .hint = rules.empty() ? "It has no rules at all." : fmt::format("Its rules: {}.", QuoteAll(rules))});
}

}  // namespace

RejectQueries::RejectQueries(lake::Lake& lake, const lake::ObjectName& view, const std::optional<std::string>& rule)
    : lake_(&lake), view_(view), rule_(rule), source_(fmt::format("rejected_rows({})", view.ToSql())) {
  if (!rule) return;
  source_ += fmt::format(" WHERE exists(_rules, _rule -> lower(_rule) = lower({}))", QuoteString(*rule));
  // The rows that break a WARN rule are not rejected, so they are selected from the view itself.
  const lake::ObjectPtr object = lake::Catalog(lake).FindReadable(view);
  if (!object || !object->definition || view.is_attached()) return;
  for (const lake::Constraint& constraint : object->definition->constraints) {
    if (!EqualsIgnoreCase(constraint.name, *rule) || constraint.action != MismatchAction::kWarn) continue;
    const std::string rows = ViolatingRowsSql(constraint.rule, view.ToSql()).value_or("");
    try {
      statements::NoOutput nothing;
      RunOwnSql(lake, SettingsSql(*object->definition) + "DESCRIBE QUERY " + rows, nothing);
    } catch (const Error&) {
      return;  // The rule judges the view as a whole, or reads columns that the view does not have.
    }
    settings_ = SettingsSql(*object->definition);
    source_ = "(" + rows + ")";
    has_status_ = false;
  }
}

std::string RejectQueries::Sql(const RejectCounts& counts) const {
  return fmt::format("{}SELECT * FROM {}{}", settings_, source_,
                     counts.failed > 0 ? " ORDER BY _status = 'failed' DESC" : "");
}

RejectCounts RejectQueries::Count() const {
  CollectedOutput output;
  RunOwnSql(*lake_,
            fmt::format("{}SELECT count(*), count_if({}) FROM {}", settings_,
                        has_status_ ? "_status = 'failed'" : "FALSE", source_),
            output);
  const RejectCounts counts{.total = output.rows.at(0).at(0).integer(), .failed = output.rows.at(0).at(1).integer()};
  if (counts.total == 0 && rule_) RefuseUnknownRule(*lake_, view_, *rule_);
  return counts;
}

void RejectQueries::Show(const RejectCounts& counts, std::optional<int64_t> limit, statements::Output& output) const {
  RunOwnSql(*lake_, Sql(counts) + (limit && *limit < counts.total ? fmt::format(" LIMIT {}", *limit) : ""), output);
}

void RunOwnSql(lake::Lake& lake, std::string_view sql, statements::Output& output, statements::Access access) {
  try {
    statements::Session(lake, access).Run(sql, output);
  } catch (const Error& error) {
    throw Error({.code = error.code(), .message = error.message(), .hint = error.details().hint});
  }
}

}  // namespace mlv::server
