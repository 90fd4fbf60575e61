#include "server/view_draft.h"

#include <fmt/ranges.h>

#include "base/error_code.h"
#include "base/text.h"
#include "lake/graph.h"
#include "project/draft.h"
#include "runs/result_json.h"
#include "server/rule_queries.h"
#include "sql/parser.h"
#include "view/binding.h"

namespace mlv::server {
namespace {

// The names of two temporary views: all rows of the query, and the rows that no rule drops.
constexpr const char* kAllRows = "`rows of the draft`";
constexpr const char* kKeptRows = "`kept rows of the draft`";

class ViewDraft {
 public:
  ViewDraft(statements::Session& session, const QueryJob& job)
      : session_(session), rules_(JsonAt(job.request, {"rules"})) {
    const std::string head = fmt::format("{}CREATE TEMPORARY VIEW {} AS\n", job.prefix, kAllRows);
    sql::ParseQuery(job.text);
    try {
      Query(head + job.text);
    } catch (const Error& error) {
      throw RefusalIn(job.text, -std::ssize(head), error);
    }
  }

  Json Counts() {
    DefineKeptRows();
    Json json{{"rows", Count(kAllRows)},
              {"rows_kept", is_kept_known_ ? Json(Count(kKeptRows)) : Json()},
              {"rules", Json::array()}};
    for (const Json& rule : rules_) json["rules"].push_back(CountViolations(TextAt(rule, "rule")));
    return json;
  }

  Json Changes(lake::Lake& lake, const lake::ObjectName& name) {
    DefineKeptRows();
    const Schema columns = Query(fmt::format("SELECT * FROM {} LIMIT 0", kAllRows)).columns;
    lake::Catalog catalog(lake);
    const lake::ObjectPtr old = catalog.Find(name);
    const Schema before = old && old->snapshot ? old->snapshot->schema() : Schema();
    Json json{{"columns", runs::ColumnsJson(columns)},
              {"old_columns", runs::ColumnsJson(before)},
              {"rows", Count(kKeptRows)},
              {"old_rows", before.empty() ? Json() : Json(Count(name.ToSql()))},
              {"rows_are_exact", is_kept_known_}};
    const std::string shared = SharedColumns(before, columns);
    json["rows_added"] = CountMissing(kKeptRows, name.ToSql(), shared);
    json["rows_removed"] = CountMissing(name.ToSql(), kKeptRows, shared);
    json["broken"] = before.empty() ? Json::array() : BrokenReaders(catalog, name, columns);
    return json;
  }

 private:
  CollectedOutput Query(const std::string& sql) {
    CollectedOutput result;
    session_.Run(sql, result);
    return result;
  }

  int64_t Count(std::string_view relation) {
    return Query(fmt::format("SELECT count(*) FROM {}", relation)).rows.at(0).at(0).integer();
  }

  /// Returns whether the query is valid. One that is made from a valid rule may not be.
  bool Binds(const std::string& query) try {
    Query("DESCRIBE QUERY " + query);
    return true;
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return false;
  }

  void DefineKeptRows() {
    std::string filter = "TRUE";
    for (const Json& rule : rules_) {
      if (StringAt(rule, {"action"}) != "DROP") continue;
      std::string condition = "no condition";
      try {
        condition = ConditionOfCheck(TextAt(rule, "rule")).value_or(condition);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): CountViolations reports the rule's error
      }
      const bool is_known = Binds(fmt::format("SELECT 1 FROM {} WHERE {}", kAllRows, condition));
      is_kept_known_ = is_kept_known_ && is_known;
      if (is_known) filter += " AND " + condition;
    }
    Query(fmt::format("CREATE TEMPORARY VIEW {} AS SELECT * FROM {} WHERE {}", kKeptRows, kAllRows, filter));
  }

  Json CountViolations(const std::string& rule) try {
    const std::optional<std::string> condition = ConditionOfCheck(rule);
    std::optional<std::string> rows = ViolatingRowsSql(rule, condition ? kAllRows : kKeptRows);
    if (!rows) return Json::object();
    if (const std::string of_whole = fmt::format("SELECT 1 FROM {} HAVING NOT {}", kKeptRows, condition.value_or(""));
        condition && !Binds(*rows) && Binds(of_whole))
      rows = of_whole;
    return {{"violations", Count("(" + *rows + ")")}};
  } catch (const Error& error) {
    if (error.code() == ErrorCode::kCancelled) throw;
    return {{"problem", error.message()}};
  }

  static std::string SharedColumns(const Schema& before, const Schema& after) {
    std::vector<std::string> names;
    for (const Field& column : after) {
      const std::optional<size_t> place = FindField(before, column.name);
      if (place && before[*place].type == column.type) names.push_back(column.name);
    }
    return QuoteAll(names);
  }

  Json CountMissing(const std::string& from, const std::string& in, const std::string& columns) {
    const std::string query = fmt::format("SELECT {0} FROM {1} EXCEPT ALL SELECT {0} FROM {2}", columns, from, in);
    return !columns.empty() && Binds(query) ? Json(Count("(" + query + ")")) : Json();
  }

  /// Lists the views that read `name` and are valid now, but would not be if it had the new columns.
  static Json BrokenReaders(lake::Catalog& now, const lake::ObjectName& name, const Schema& columns) {
    lake::Catalog later(now.lake());
    later.Advance(project::MakeEmptyObject(now.lake(), name, {.schema = columns}));
    Json broken = Json::array();
    for (const lake::ObjectName& reader : lake::Graph(now, {}).Readers(name)) {
      const lake::ObjectPtr view = now.Get(reader);
      const std::optional<Error> fault = view::FindFault(later, *view);
      if (fault && !view::FindFault(now, *view))
        broken.push_back({{"name", reader.ToString()}, {"message", fault->message()}});
    }
    return broken;
  }

  statements::Session& session_;
  const Json& rules_;
  bool is_kept_known_ = true;
};

}  // namespace

Response AnswerDraft(lake::Lake& lake, statements::Session& session, const QueryJob& job, BoundedOutput& output) {
  ViewDraft draft(session, job);
  const std::string part = TextAt(job.request, "part");
  try {
    if (part == "counts") return Reply({{"counts", draft.Counts()}});
    if (part == "changes")
      return Reply({{"changes", draft.Changes(lake, lake.ParseName(TextAt(job.request, "name")))}});
    UntilFull([&] { session.Run(fmt::format("SELECT * FROM {} LIMIT {}", kAllRows, job.most_rows + 1), output); });
    return {.body = fmt::format(R"({{"rows":{}}})", output.results().at(0))};
  } catch (const Error& error) {
    // The error's position would refer to the SQL that we generated.
    throw Error({.code = error.code(), .message = error.message(), .hint = error.details().hint});
  }
}

}  // namespace mlv::server
