#include "statements/session.h"

#include "base/error_code.h"
#include "base/text.h"
#include "sql/lexer.h"
#include "sql/parser.h"
#include "statements/execute.h"
#include "statements/materialized_tables.h"
#include "statements/session_variables.h"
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

// A new kind of statement counts as writing until it is listed here. The statement within EXECUTE IMMEDIATE is checked
// when it runs.
bool OnlyReads(const ast::Statement& statement) {
  return IsOneOf<ast::QueryPtr, ast::Use, ast::Set, ast::Reset, ast::ShowLakeViews, ast::ShowSchemas, ast::ShowTables,
                 ast::ShowViews, ast::ShowColumns, ast::ShowProperties, ast::ShowFunctions, ast::ShowCreate,
                 ast::ShowAutomation, ast::DescribeTable, ast::DescribeHistory, ast::DescribeDetail, ast::DescribeQuery,
                 ast::DescribeFunction, ast::ShowLakes, ast::ShowDropped, ast::ShowFiles, ast::DeclareVariable,
                 ast::SetVariables, ast::DropVariable, ast::ExecuteImmediate, ast::IgnoredUpkeep, ast::Trace>(
             statement) ||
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

std::string VerbOf(const ast::Statement& statement, std::string_view script) {
  if (IsOneOf<ast::QueryPtr>(statement)) return "SELECT";
  return ToUpper(sql::Lexer(script, statement.position.offset).Next().text);
}

void RunAttempts(SessionState& session, const ast::Statement& statement, std::string_view script, Output& output) {
  const std::optional<lake::ObjectName> postponed = session.postponed_drop;
  write::RetryOnConflict([&] {
    lake::Catalog catalog(*session.lake);
    Context context(session, script, output, catalog);
    if (IsOneOf<ast::ShowAutomation, ast::ShowLakes, ast::ShowDropped, ast::ShowFiles>(statement))
      context.RequireWholeLake("how the lake is run");
    if (postponed && !OnlyReads(statement) && ResolvePostponedDrop(context, *postponed, statement)) return;
    std::visit([&](const auto& node) { Execute(context, node); }, statement.node);
  });
}

void RunStatement(SessionState& session, const ast::Statement& statement, std::string_view script, Output& output) try {
  session.activity.verbs.insert(VerbOf(statement, script));
  At(statement.position, [&] {
    RequireAccess(session.access, statement);
    if (!OnlyReads(statement)) {
      session.activity.may_have_written = true;
      write::FinishIntents(*session.lake);
    }
    RunAttempts(session, statement, script, output);
  });
} catch (const Error& error) {
  const bool suggests_names = error.code() == ErrorCode::kTableNotFound || error.code() == ErrorCode::kSchemaNotFound;
  if (session.schemas.empty() || !suggests_names) throw;
  // The hint is removed, since the names that it suggests may be in schemas that the session must not see.
  ErrorDetails details = error.details();
  details.hint.clear();
  throw Error(std::move(details));
}

/// Gives the session's parameter markers their values for as long as it lives.
class GivenParameters {
 public:
  GivenParameters(Context& context, const std::vector<ast::ExpressionPtr>& arguments) : session_(context.session()) {
    std::map<std::string, Variable> values;
    size_t count = 0;
    for (const ast::ExpressionPtr& argument : arguments) {
      const auto* alias = std::get_if<ast::Alias>(&argument->node);
      const Variable value = ComputeValue(context, alias != nullptr ? *alias->operand : *argument);
      values["?" + std::to_string(++count)] = value;
      if (alias != nullptr) values[":" + ToLower(alias->names[0].name)] = value;
      if (const auto* variable = std::get_if<ast::ColumnReference>(&argument->node))
        values[":" + ToLower(variable->parts.back())] = value;
    }
    session_.parameters = std::move(values);
  }

  ~GivenParameters() { session_.parameters.reset(); }
  GivenParameters(const GivenParameters&) = delete;
  GivenParameters& operator=(const GivenParameters&) = delete;

 private:
  SessionState& session_;
};

std::vector<Substitution> FindNamesIn(SessionState& session, std::string_view executed) try {
  return FindComputedNames(session, executed, 0);
} catch (Error& error) {
  error.Locate(executed, "the executed statement");
  throw;
}

/// Runs what follows `offset`. The position of an error is in the script as it was written, unless the error is
/// located in other text, such as that of a view.
void RunSubstituted(SessionState& session, const SubstitutedScript& script, size_t offset, Output& output) {
  SubstitutedScript named(script.text(), {});
  bool is_running = false;
  try {
    named = SubstitutedScript(script.text(), FindComputedNames(session, script.text(), offset));
    sql::Script statements(named.text(), {}, offset);
    while (const std::optional<ast::Statement> statement = statements.Next()) {
      is_running = true;
      RunStatement(session, *statement, named.text(), output);
      is_running = false;
    }
  } catch (const Error& error) {
    ErrorDetails details = error.details();
    if (!details.position || (is_running && details.location)) throw;
    details.position = script.AsWritten(named.AsWritten(*details.position));
    details.location.reset();
    throw Error(std::move(details));
  }
}

}  // namespace

void Execute(Context& context, const ast::ExecuteImmediate& statement) {
  SessionState& session = context.session();
  if (session.parameters) ThrowUnsupported("EXECUTE IMMEDIATE within another");
  const Variable text = ComputeValue(context, *statement.text);
  if (!text.type.Is(TypeId::kString) || text.value.is_null())
    throw Error(ErrorCode::kTypeMismatch, "EXECUTE IMMEDIATE needs a STRING that is not NULL");
  const GivenParameters parameters(context, statement.arguments);
  const SubstitutedScript named(text.value.text(), FindNamesIn(session, text.value.text()));
  try {
    if (!statement.into.empty()) {
      AssignVariables(context, statement.into, *sql::ParseQuery(named.text()));
      return;
    }
    sql::Script statements(named.text());
    const std::optional<ast::Statement> only = statements.Next();
    if (!only || statements.Next()) throw Error(ErrorCode::kSyntax, "EXECUTE IMMEDIATE takes exactly one statement");
    RunStatement(session, *only, named.text(), context.output());
  } catch (Error& error) {
    error.Locate(named.text(), "the executed statement");
    if (std::holds_alternative<ast::Literal>(statement.text->node)) throw;
    // A computed text may contain values of rows, which an error would then quote as SQL.
    ErrorDetails details = error.details();
    details.without_values = "the statement that EXECUTE IMMEDIATE computed has failed";
    throw Error(std::move(details));
  }
}

void RequireAccessOutsideLake(Access access, std::string_view what) {
  if (access == Access::kAll) return;
  throw Error({.code = ErrorCode::kNotAllowed,
               .message = std::string(what) + " reaches outside the lake, which is not allowed here",
               .hint = "Run the statement with `mlv sql` on the lake's machine."});
}

Session::Session(lake::Lake& lake, Access access, std::set<std::string> schemas)
    : state_(std::make_unique<SessionState>(
          SessionState{.lake = &lake, .access = access, .schemas = std::move(schemas)})) {
  if (!state_->schemas.empty()) state_->access = Access::kReadOnly;
}

Session::~Session() = default;

void Session::Run(std::string_view script, Output& output, std::string_view origin) {
  for (const Position part : sql::SplitStatements(script)) {
    try {
      RunSubstituted(*state_, SubstitutedScript(script, part, *state_), part.offset, output);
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

void Session::RefreshUnchangedViews() { state_->refreshes_unchanged_views = true; }

const Activity& Session::activity() const { return state_->activity; }

const std::string& Session::current_schema() const { return state_->schema; }

const plan::Settings& Session::settings() const { return state_->settings; }

}  // namespace mlv::statements
