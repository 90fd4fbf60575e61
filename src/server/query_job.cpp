#include "server/query_job.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "base/value_text.h"
#include "runs/child_channel.h"
#include "server/bounded_output.h"
#include "server/csv_rows.h"
#include "server/file_loads.h"
#include "server/livy/row_json.h"
#include "server/reject_queries.h"
#include "server/row_stream.h"
#include "server/thrift/cells.h"
#include "server/thrift/listings.h"
#include "server/view_draft.h"
#include "sql/lexer.h"
#include "sql/parser.h"

namespace mlv::server {
namespace {

QueryJob DecodeJob(std::string_view encoded) {
  return Decode(encoded, "the job", [](const Json& json) {
    return QueryJob{.kind = static_cast<QueryJob::Kind>(NumberAt(json, "kind")),
                    .text = TextAt(json, "text"),
                    .prefix = TextAt(json, "prefix"),
                    .rules = json.at("rules").get<std::vector<std::string>>(),
                    .rule = json.contains("rule") ? std::optional(TextAt(json, "rule")) : std::nullopt,
                    .access = static_cast<statements::Access>(NumberAt(json, "access")),
                    .schemas = json.at("schemas").get<std::set<std::string>>(),
                    .most_rows = NumberAt(json, "most_rows"),
                    .most_bytes = NumberAt(json, "most_bytes"),
                    .search = TextAt(json, "search"),
                    .as_text = IsTrueAt(json, {"as_text"}),
                    .request = json.at("request"),
                    .session = json.contains("session") ? std::optional(TextAt(json, "session")) : std::nullopt};
  });
}

// Runs one statement at a time, so that a truncated result stops only its own statement. For each result, `queries`
// gets the statement if it only reads and so can safely be run again, and otherwise null.
void RunScript(statements::Session& session, const QueryJob& job, BoundedOutput& output, Json& queries) {
  SearchedOutput searched(output, job.search);
  for (const auto& [offset, length] : sql::SplitStatements(job.text)) {
    const std::string statement = job.text.substr(offset, length);
    try {
      UntilFull([&] { session.Run(statement, searched); });
    } catch (const Error& error) {
      throw RefusalIn(job.text, static_cast<ptrdiff_t>(offset), error);
    }
    const bool only_reads = sql::Lexer(statement, 0)
                                .Next()
                                .IsAny({"SELECT", "WITH", "FROM", "VALUES", "TABLE", "(", "SHOW", "DESCRIBE", "DESC"});
    while (queries.size() < output.results().size()) queries.push_back(only_reads ? Json(statement) : Json());
  }
}

Response AnswerScript(statements::Session& session, const QueryJob& job, BoundedOutput& output) {
  const Stopwatch stopwatch;
  Response response;
  std::string ending;
  Json queries = Json::array();
  try {
    RunScript(session, job, output, queries);
    ending = fmt::format(R"("duration_ms":{})", stopwatch.ElapsedMillis());
  } catch (const std::exception&) {
    const Refusal refusal = CurrentRefusal();
    response.status = refusal.status;
    ending = R"("error":)" + Dump(RefusalJson(refusal));
  }
  response.body = fmt::format(R"({{"results":[{}],"queries":{},"messages":{},{}}})", fmt::join(output.results(), ","),
                              Dump(queries), Dump(output.messages()), ending);
  return response;
}

Response AnswerCreate(statements::Session& session, const QueryJob& job, BoundedOutput& output) {
  // Each part is first parsed alone, so that no rule or query can smuggle further SQL into the statement.
  for (const std::string& rule : job.rules) {
    try {
      sql::ParseRule(rule);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("in the rule {}: {}", QuoteString(rule), error.message()));
    }
  }
  sql::ParseQuery(job.text);
  try {
    UntilFull([&] { session.Run(job.prefix + job.text, output); });
  } catch (const Error& error) {
    throw RefusalIn(job.text, -std::ssize(job.prefix), error);
  }
  return {};
}

Response AnswerRejects(lake::Lake& lake, const QueryJob& job, BoundedOutput& output) {
  const RejectQueries queries(lake, lake.ParseName(job.text), job.rule);
  const RejectCounts counts = queries.Count();
  UntilFull([&] { queries.Show(counts, job.most_rows + 1, output); });
  return {.body = fmt::format(R"({{"total":{},"failed":{},"query":{},{})", counts.total, counts.failed,
                              Dump(queries.Sql(counts)), output.results().at(0).substr(1))};
}

Response AnswerRows(lake::Lake& lake, const QueryJob& job, BoundedOutput& output) {
  const std::string sql = fmt::format("SELECT * FROM {} LIMIT {}", lake.ParseName(job.text).ToSql(), job.most_rows + 1);
  UntilFull([&] { RunOwnSql(lake, sql, output, job.access); });
  return {.body = output.results().at(0)};
}

Response AnswerDrop(lake::Lake& lake, const QueryJob& job, BoundedOutput& output) {
  RunOwnSql(lake, "DROP MATERIALIZED LAKE VIEW " + lake.ParseName(job.text).ToSql(), output, job.access);
  return {.status = 204};
}

/// Thrift, Livy and downloads have one result for each request, so only that of the last statement is sent.
Response StreamScript(statements::Session& session, const QueryJob& job, RowStream output) {
  const std::string_view text = job.text;
  SearchedOutput searched(output, job.search);
  session.RefreshUnchangedViews();
  const std::vector<Position> parts = sql::SplitStatements(text);
  for (const Position& part : parts) {
    output.KeepResults(&part == &parts.back());
    // A comment before the statement stays with it, since dbt says there what the statement is for.
    const size_t start = &part == &parts.front() ? 0 : part.offset;
    try {
      session.Run(text.substr(start, part.offset + part.length - start), searched);
    } catch (const Error& error) {
      throw RefusalIn(text, static_cast<ptrdiff_t>(start), error);
    }
  }
  return Reply(output.messages());
}

Response AnswerByKind(lake::Lake& lake, statements::Session& session, const QueryJob& job,
                      runs::ParentChannel& server) {
  BoundedOutput output(job.most_rows, job.most_bytes, job.as_text);
  switch (job.kind) {
    case QueryJob::Kind::kScript:
      return AnswerScript(session, job, output);
    case QueryJob::Kind::kCreate:
      return AnswerCreate(session, job, output);
    case QueryJob::Kind::kDrop:
      return AnswerDrop(lake, job, output);
    case QueryJob::Kind::kRows:
      return AnswerRows(lake, job, output);
    case QueryJob::Kind::kRejects:
      return AnswerRejects(lake, job, output);
    case QueryJob::Kind::kThriftScript:
      return StreamScript(session, job, RowStream(server, thrift::AppendRow));
    case QueryJob::Kind::kLivyScript:
      return StreamScript(session, job, RowStream(server, livy::AppendRow));
    case QueryJob::Kind::kCsvScript:
      return StreamScript(session, job, RowStream(server, AppendCsvRow));
    case QueryJob::Kind::kSpreadsheetScript:
      return StreamScript(session, job, RowStream(server, AppendSpreadsheetRow));
    case QueryJob::Kind::kDraft:
      return AnswerDraft(lake, session, job, output);
    case QueryJob::Kind::kLoad:
      return AnswerLoad(lake, job, output);
    case QueryJob::Kind::kThriftListing: {
      RowStream rows(server, thrift::AppendRow);
      thrift::List(session, job.text, rows);
      return Reply(rows.messages());
    }
  }
  ThrowInternal("the job is of no known kind");
}

/// Changes that statements made to the session are kept, even if a later statement fails.
Response AnswerInSession(lake::Lake& lake, const QueryJob& job, runs::ParentChannel& server) {
  statements::Session session(lake, job.access, job.schemas);
  session.Restore(job.session.value_or(""));
  statements::NoOutput no_output;
  if (job.kind == QueryJob::Kind::kThriftScript) session.Run(job.prefix, no_output);
  const std::string before = session.Save();
  Response response;
  try {
    response = AnswerByKind(lake, session, job, server);
  } catch (const std::exception&) {
    response = RefusalReply(CurrentRefusal());
  }
  if (const std::string after = session.Save(); job.session && after != before)
    server.Send(runs::MessageKind::kSession, after);
  const auto& [verbs, objects, may_have_written] = session.activity();
  server.Send(runs::MessageKind::kNotes, Dump({{"verbs", verbs}, {"objects", objects}, {"writes", may_have_written}}));
  return response;
}

statements::Activity DecodeActivity(const Json& json) {
  return {.verbs = json.at("verbs").get<std::set<std::string>>(),
          .objects = json.at("objects").get<std::set<std::string>>(),
          .may_have_written = IsTrueAt(json, {"writes"})};
}

}  // namespace

Refusal RefusalIn(std::string_view text, ptrdiff_t shift, const Error& error) {
  Refusal refusal(error);
  const std::optional<Position>& position = error.details().position;
  if (!refusal.location || !position) return refusal;
  const ptrdiff_t offset = static_cast<ptrdiff_t>(position->offset) + shift;
  refusal.location.reset();
  if (offset < 0) return refusal;
  Error moved({.position = Position{.offset = static_cast<size_t>(offset), .length = position->length}});
  moved.Locate(text);
  refusal.location = moved.details().location;
  return refusal;
}

std::string EncodeJob(const QueryJob& job) {
  Json json;
  json["kind"] = static_cast<int>(job.kind);
  json["text"] = job.text;
  json["prefix"] = job.prefix;
  json["rules"] = job.rules;
  if (job.rule) json["rule"] = *job.rule;
  json["access"] = static_cast<int>(job.access);
  json["schemas"] = job.schemas;
  json["most_rows"] = job.most_rows;
  json["most_bytes"] = job.most_bytes;
  json["search"] = job.search;
  json["as_text"] = job.as_text;
  json["request"] = job.request;
  if (job.session) json["session"] = *job.session;
  return Dump(json);
}

bool AnswerJob(lake::Lake& lake, std::string_view encoded, runs::ParentChannel& server) {
  Response response;
  try {
    response = AnswerInSession(lake, DecodeJob(encoded), server);
  } catch (const std::exception&) {
    response = RefusalReply(CurrentRefusal());
  }
  server.Send(runs::MessageKind::kStatus, std::to_string(response.status));
  server.Send(runs::MessageKind::kBody, response.body);
  return response.status < 400;
}

std::optional<Answer> DecodeAnswer(const std::vector<runs::ChildMessage>& messages) {
  Answer answer;
  for (const auto& [kind, payload] : messages) {
    if (kind == runs::MessageKind::kSession) answer.session = payload;
    if (kind == runs::MessageKind::kNotes) answer.activity = DecodeActivity(Json::parse(payload));
    if (kind == runs::MessageKind::kStatus)
      answer.response.status = static_cast<int>(ParseInteger(payload).value_or(500));
    if (kind != runs::MessageKind::kBody) continue;
    answer.response.body = payload;
    return answer;
  }
  return std::nullopt;
}

}  // namespace mlv::server
