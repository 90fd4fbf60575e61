#include "server/query_job.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/clock.h"
#include "base/text.h"
#include "base/value_text.h"
#include "runs/child_channel.h"
#include "server/bounded_output.h"
#include "server/reject_queries.h"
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
                    .most_rows = NumberAt(json, "most_rows"),
                    .most_bytes = NumberAt(json, "most_bytes"),
                    .session = json.contains("session") ? std::optional(TextAt(json, "session")) : std::nullopt};
  });
}

/// A refusal for an error in text that starts `shift` bytes into `text`, or before it for a negative shift.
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

template <typename Work>
void UntilFull(Work work) {
  try {
    work();
  } catch (const ResultIsFull&) {
    return;
  }
}

// One statement at a time, so that a result which is cut short stops only its own.
void RunScript(statements::Session& session, std::string_view text, BoundedOutput& output) {
  for (const auto& [offset, length] : sql::SplitStatements(text)) {
    try {
      UntilFull([&] { session.Run(text.substr(offset, length), output); });
    } catch (const Error& error) {
      throw RefusalIn(text, static_cast<ptrdiff_t>(offset), error);
    }
  }
}

Response AnswerScript(statements::Session& session, const QueryJob& job, BoundedOutput& output) {
  const Stopwatch stopwatch;
  Response response;
  std::string ending;
  try {
    RunScript(session, job.text, output);
    ending = fmt::format(R"("duration_ms":{})", stopwatch.ElapsedMillis());
  } catch (const std::exception&) {
    const Refusal refusal = CurrentRefusal();
    response.status = refusal.status;
    ending = R"("error":)" + Dump(RefusalJson(refusal));
  }
  response.body = fmt::format(R"({{"results":[{}],"messages":{},{}}})", fmt::join(output.results(), ","),
                              Dump(output.messages()), ending);
  return response;
}

Response AnswerCreate(lake::Lake& lake, const QueryJob& job, BoundedOutput& output) {
  // Each part is parsed alone first, so that none can be more than it claims to be.
  for (const std::string& rule : job.rules) {
    try {
      sql::ParseRule(rule);
    } catch (const Error& error) {
      throw Error(error.code(), fmt::format("in the rule {}: {}", QuoteString(rule), error.message()));
    }
  }
  sql::ParseQuery(job.text);
  try {
    UntilFull([&] { statements::Session(lake, job.access).Run(job.prefix + job.text, output); });
  } catch (const Error& error) {
    throw RefusalIn(job.text, -std::ssize(job.prefix), error);
  }
  return {};
}

Response AnswerRejects(lake::Lake& lake, const QueryJob& job, BoundedOutput& output) {
  const RejectQueries queries(lake, lake.ParseName(job.text), job.rule);
  const RejectCounts counts = queries.Count();
  UntilFull([&] { queries.Show(counts, job.most_rows + 1, output); });
  return {.body = fmt::format(R"({{"total":{},"failed":{},{})", counts.total, counts.failed,
                              output.results().at(0).substr(1))};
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

Response AnswerByKind(lake::Lake& lake, statements::Session& session, const QueryJob& job) {
  BoundedOutput output(job.most_rows, job.most_bytes);
  switch (job.kind) {
    case QueryJob::Kind::kScript:
      return AnswerScript(session, job, output);
    case QueryJob::Kind::kCreate:
      return AnswerCreate(lake, job, output);
    case QueryJob::Kind::kDrop:
      return AnswerDrop(lake, job, output);
    case QueryJob::Kind::kRows:
      return AnswerRows(lake, job, output);
    case QueryJob::Kind::kRejects:
      return AnswerRejects(lake, job, output);
  }
  ThrowInternal("the job is of no known kind");
}

}  // namespace

std::string EncodeJob(const QueryJob& job) {
  Json json;
  json["kind"] = static_cast<int>(job.kind);
  json["text"] = job.text;
  json["prefix"] = job.prefix;
  json["rules"] = job.rules;
  if (job.rule) json["rule"] = *job.rule;
  json["access"] = static_cast<int>(job.access);
  json["most_rows"] = job.most_rows;
  json["most_bytes"] = job.most_bytes;
  if (job.session) json["session"] = *job.session;
  return Dump(json);
}

bool AnswerJob(lake::Lake& lake, std::string_view encoded, runs::ParentChannel& server) {
  Response response;
  try {
    const QueryJob job = DecodeJob(encoded);
    statements::Session session(lake, job.access);
    session.Restore(job.session.value_or(""));
    response = AnswerByKind(lake, session, job);
    if (job.session) server.Send(runs::MessageKind::kSession, session.Save());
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
    if (kind == runs::MessageKind::kStatus)
      answer.response.status = static_cast<int>(ParseInteger(payload).value_or(500));
    if (kind != runs::MessageKind::kBody) continue;
    answer.response.body = payload;
    return answer;
  }
  return std::nullopt;
}

}  // namespace mlv::server
