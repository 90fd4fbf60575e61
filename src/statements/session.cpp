#include "statements/session.h"

#include "sql/parser.h"
#include "statements/execute.h"
#include "statements/variables.h"
#include "write/locks.h"
#include "write/namespace.h"
#include "write/staged_commit.h"

namespace mlv::statements {
namespace {

template <typename... Kinds>
bool IsOneOf(const ast::Statement& statement) {
  return (std::holds_alternative<Kinds>(statement.node) || ...);
}

// A new kind of statement counts as writing until it is listed here.
bool OnlyReads(const ast::Statement& statement) {
  return IsOneOf<ast::QueryPtr, ast::Use, ast::Set, ast::Reset, ast::ShowLakeViews, ast::ShowSchemas, ast::ShowTables,
                 ast::ShowViews, ast::ShowColumns, ast::ShowProperties, ast::ShowFunctions, ast::ShowCreate,
                 ast::ShowAutomation, ast::DescribeTable, ast::DescribeHistory, ast::DescribeDetail, ast::DescribeQuery,
                 ast::DescribeFunction, ast::ShowLakes, ast::ShowDropped, ast::ShowFiles>(statement) ||
         (IsOneOf<ast::CreateView>(statement) && std::get<ast::CreateView>(statement.node).temporary);
}

void RequireAccess(Access access, const ast::Statement& statement) {
  if (access == Access::kReadOnly && !OnlyReads(statement))
    throw Error(ErrorCode::kNotAllowed, "this statement writes, and only reading is allowed here");
  const auto* drop = std::get_if<ast::DropAutomation>(&statement.node);
  if (IsOneOf<ast::CreateWebhook>(statement) || (drop != nullptr && drop->kind == ast::AutomationKind::kWebhook))
    RequireAccessOutsideLake(access, "a webhook");
  if (IsOneOf<ast::AttachLake, ast::DetachLake>(statement)) RequireAccessOutsideLake(access, "ATTACH or DETACH");
  const auto* table = std::get_if<ast::CreateTable>(&statement.node);
  if (table != nullptr && table->clauses.location) RequireAccessOutsideLake(access, "a shortcut");
}

void RunStatement(SessionState& session, const ast::Statement& statement, std::string_view script, Output& output) {
  At(statement.position, [&] {
    RequireAccess(session.access, statement);
    if (!OnlyReads(statement)) write::FinishIntents(*session.lake);
    write::RetryOnConflict([&] {
      lake::Catalog catalog(*session.lake);
      Context context(session, script, output, catalog);
      std::visit([&](const auto& node) { Execute(context, node); }, statement.node);
    });
  });
}

/// Runs what follows `offset`. The position of an error is in the script as it was written, unless the error is
/// located in other text, such as that of a view.
void RunFilled(SessionState& session, const FilledScript& script, size_t offset, Output& output) {
  sql::Script statements(script.text(), {}, offset);
  bool is_running = false;
  try {
    while (const std::optional<ast::Statement> statement = statements.Next()) {
      is_running = true;
      RunStatement(session, *statement, script.text(), output);
      is_running = false;
    }
  } catch (const Error& error) {
    ErrorDetails details = error.details();
    if (!details.position || (is_running && details.location)) throw;
    details.position = script.AsWritten(*details.position);
    details.location.reset();
    throw Error(std::move(details));
  }
}

}  // namespace

void RequireAccessOutsideLake(Access access, std::string_view what) {
  if (access == Access::kAll) return;
  throw Error({.code = ErrorCode::kNotAllowed,
               .message = std::string(what) + " reaches outside the lake, which is not allowed here",
               .hint = "Run the statement with `mlv sql` on the lake's machine."});
}

Session::Session(lake::Lake& lake, Access access)
    : state_(std::make_unique<SessionState>(SessionState{.lake = &lake, .access = access})) {}

Session::~Session() = default;

void Session::Run(std::string_view script, Output& output, std::string_view origin) {
  for (const Position part : sql::SplitStatements(script)) {
    try {
      RunFilled(*state_, FilledScript(script, part, *state_), part.offset, output);
    } catch (Error& error) {
      error.Locate(script, origin);
      throw;
    }
  }
}

void Session::RunStored(std::string_view script, Output& output, std::string_view origin) {
  sql::Script statements(script, std::string(origin));
  try {
    while (const auto statement = statements.Next()) RunStatement(*state_, *statement, script, output);
  } catch (Error& error) {
    error.Locate(script, origin);
    throw;
  }
}

const std::string& Session::current_schema() const { return state_->schema; }

const plan::Settings& Session::settings() const { return state_->settings; }

}  // namespace mlv::statements
