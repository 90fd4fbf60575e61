// `mlv token`, which manages the named tokens of `mlv serve`.

#include <fmt/ranges.h>

#include "base/text.h"
#include "cli/command_list.h"
#include "cli/printer.h"
#include "cli/terminal.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "server/named_tokens.h"

namespace mlv::cli {
namespace {

constexpr auto kTokenExamples = R"(Examples:
  mlv token create dashboards --schema gold
  mlv token create dbt --write
  mlv token revoke dashboards)";

enum class TokenAction : uint8_t { kList, kCreate, kRevoke };

struct TokenCommand {
  TokenAction action = TokenAction::kList;
  std::string name;
  bool writes = false;
  std::vector<std::string> schemas;
};

void CreateToken(const TokenCommand& command, lake::Lake& lake, Format format) {
  server::Caller holder{.name = command.name, .right = command.writes ? server::Right::kWrite : server::Right::kRead};
  for (const std::string& written : command.schemas) {
    const std::string schema = lake.ResolveSchema(lake::SplitName(written));
    if (!lake::SchemaExists(lake.root(), schema))
      ShowWarning(Printable("there is no schema " + Quote(schema) + " yet"));
    holder.schemas.insert(schema);
  }
  const std::string token = server::NamedTokens(lake).Create(holder);
  if (format == Format::kTable) {
    WriteResults(token + "\n");
  } else {
    PrintListing(format, "name STRING, token STRING", {{Value(holder.name), Value(token)}});
  }
  FlushResults();
  ShowNote("keep this token, since the lake has only its hash");
}

void ListTokens(const lake::Lake& lake, Format format) {
  std::vector<Row> rows;
  for (const auto& [holder, created_micros] : server::NamedTokens(lake).List()) {
    rows.push_back({Value(holder.name), Value(holder.right == server::Right::kWrite ? "write" : "read"),
                    TextOrNull(fmt::to_string(fmt::join(holder.schemas, ", "))), WholeSeconds(created_micros)});
  }
  PrintListing(format, "name STRING, may STRING, schemas STRING, created TIMESTAMP", rows);
}

bool ManageTokens(const TokenCommand& command, const Invocation& invocation) {
  const std::shared_ptr<lake::Lake> lake = OpenExistingLake(invocation);
  if (command.action == TokenAction::kList) ListTokens(*lake, invocation.format);
  if (command.action == TokenAction::kCreate) CreateToken(command, *lake, invocation.format);
  if (command.action == TokenAction::kRevoke) {
    server::NamedTokens(*lake).Revoke(command.name);
    ShowNote("revoked the token " + command.name);
  }
  return true;
}

}  // namespace

void AddTokenCommand(CommandList& commands) {
  auto [app, command] =
      commands.Add("token", "List, create and revoke the tokens of `mlv serve`", kTokenExamples, ManageTokens);
  app.require_subcommand(0, 1);
  AddSubcommand(app, "list", command.action, TokenAction::kList, "List the tokens; the default");
  CLI::App& create =
      AddSubcommand(app, "create", command.action, TokenAction::kCreate, "Create a token that reads, and print it");
  CLI::App& revoke =
      AddSubcommand(app, "revoke", command.action, TokenAction::kRevoke, "End a token, also for open sessions");
  for (CLI::App* action : {&create, &revoke}) action->add_option("NAME", command.name)->required()->type_name("");
  CLI::Option* writes = create.add_flag("--write", command.writes, "Let it do everything");
  create.add_option("--schema", command.schemas, "Let it query only these schemas")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->option_text("NAME")
      ->excludes(writes);
}

}  // namespace mlv::cli
