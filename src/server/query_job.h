#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/fwd.h"
#include "runs/child_channel.h"
#include "server/http.h"
#include "server/replies.h"
#include "statements/session.h"

// The jobs that the server sends to a worker process, and the worker's answers.
namespace mlv::server {

/// The work that one request asks of a worker. EncodeJob and DecodeJob must carry every field.
struct QueryJob {
  enum class Kind : uint8_t {
    kScript,  // `text` is the user's statements.
    kCreate,  // `text` is the user's query, and `prefix` turns it into a CREATE statement.
    kDrop,    // For kDrop, kRows and kRejects, `text` is the name of a view.
    kRows,
    kRejects,
    kDraft,  // `text` is a query, and `request` says what to find out about it; see view_draft.h.
    kLoad,   // `request` describes the load; see file_loads.h.
    // The remaining kinds stream their rows; see row_stream.h.
    kThriftScript,   // `prefix` has settings that hold for the script alone.
    kThriftListing,  // `text` comes from thrift::EncodeListing.
    kLivyScript,
    kCsvScript,
    kSpreadsheetScript,
  };

  Kind kind = Kind::kScript;
  std::string text;
  std::string prefix;
  /// The rules that `prefix` contains as the user wrote them, so that the worker can parse each on its own.
  std::vector<std::string> rules;
  /// For kRejects, the rule whose rejected rows are wanted. Without one, all rejected rows are.
  std::optional<std::string> rule;
  statements::Access access = statements::Access::kReadOnly;
  /// The schemas that the job is confined to; see statements::Session.
  std::set<std::string> schemas;
  int64_t most_rows = 0;
  int64_t most_bytes = 0;
  /// A script returns only the rows that contain this text.
  std::string search;
  bool as_text = false;
  Json request;
  /// The saved state of the session that a script continues, if it belongs to one.
  std::optional<std::string> session;
};

/// Makes a refusal whose location refers to `text`. The SQL that raised `error` starts `shift` bytes into `text`, or
/// before it if `shift` is negative.
Refusal RefusalIn(std::string_view text, ptrdiff_t shift, const Error& error);

std::string EncodeJob(const QueryJob& job);
/// Runs an encoded job in the worker, and sends its response or refusal to the server. Returns whether the job
/// succeeded.
bool AnswerJob(lake::Lake& lake, std::string_view encoded, runs::ParentChannel& server);

/// What a worker sends back at the end of a job.
struct Answer {
  Response response;
  /// The session's new state, if the script changed it.
  std::optional<std::string> session;
  statements::Activity activity;
};
/// Assembles the answer from a worker's messages. Returns nothing if the worker ended before it had sent all of them.
std::optional<Answer> DecodeAnswer(const std::vector<runs::ChildMessage>& messages);

}  // namespace mlv::server
