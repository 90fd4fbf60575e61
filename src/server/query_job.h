#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lake/lake.h"
#include "runs/child_channel.h"
#include "server/http.h"
#include "server/replies.h"
#include "statements/session.h"

// The work of a process that answers one request, and how the server tells it.
namespace mlv::server {

struct QueryJob {
  enum class Kind : uint8_t {
    kScript,  // `text` is the user's statements.
    kCreate,  // `text` is the user's query, and `prefix` makes a statement of it.
    kDrop,    // `text` is the name of a view, as for the rest.
    kRows,
    kRejects,
    kDraft,  // `text` is a query, and `request` says what to find out about it; see view_draft.h.
    kLoad,   // `request` is as file_loads.h takes it.
    // These send their rows as they come; see row_stream.h.
    kThriftScript,   // `prefix` has settings that hold for the script alone.
    kThriftListing,  // `text` is as thrift::EncodeListing spells it.
    kLivyScript,
    kCsvScript,
    kSpreadsheetScript,
  };

  Kind kind = Kind::kScript;
  std::string text;
  std::string prefix;
  /// Those that `prefix` holds as the user wrote them.
  std::vector<std::string> rules;
  /// The name of the one whose rejected rows are wanted.
  std::optional<std::string> rule;
  statements::Access access = statements::Access::kReadOnly;
  /// See statements::Session.
  std::set<std::string> schemas;
  int64_t most_rows = 0;
  int64_t most_bytes = 0;
  /// For scripts: only the rows with this text are wanted.
  std::string search;
  bool as_text = false;
  Json request;
  /// For a script: the saved session that it goes on with, if it is part of one.
  std::optional<std::string> session;
};

/// A refusal for an error in text that starts `shift` bytes into `text`, or before it for a negative shift.
Refusal RefusalIn(std::string_view text, ptrdiff_t shift, const Error& error);

std::string EncodeJob(const QueryJob& job);
/// Does an encoded job, and sends the response to the server, a refusal included. Says whether the job succeeded.
bool AnswerJob(lake::Lake& lake, std::string_view encoded, runs::ParentChannel& server);

struct Answer {
  Response response;
  /// The saved session after a script that has changed it.
  std::optional<std::string> session;
  statements::Activity activity;
};
/// Empty if the answer is not whole.
std::optional<Answer> DecodeAnswer(const std::vector<runs::ChildMessage>& messages);

}  // namespace mlv::server
