// Finds the features of a project that Fabric's documentation rules out, or does not promise.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/overloaded.h"
#include "base/text.h"
#include "exchange/export.h"
#include "exchange/sql_text.h"
#include "lake/definition.h"
#include "lake/lake.h"
#include "lake/ledger_tables.h"
#include "plan/binder.h"
#include "plan/view_query.h"
#include "plan/volatility.h"
#include "sql/parser.h"

namespace mlv::exchange {
namespace {

constexpr auto kFabricFileOptions = std::to_array<std::string_view>(
    {"format", "path", "header", "multiline", "delimiter", "sep", "quote", "escape", "nullvalue", "comment", "encoding",
     "dateformat", "timestampformat", "ignoreleadingwhitespace", "ignoretrailingwhitespace", "inferschema",
     "columnnameofcorruptrecord"});

std::string FaultOfFileOption(const ast::Property& option) {
  const std::string key = ToLower(option.key);
  const std::string value = ToLower(option.value);
  if (std::ranges::count(kFabricFileOptions, key) == 0) return "Fabric has no option " + QuoteString(option.key);
  if (key == "format" && value != "csv" && value != "parquet") return "Fabric reads only CSV and Parquet files";
  if (key != "path") return "";
  if (!value.starts_with("abfss://")) return "Fabric takes a path only as an abfss:// URL";
  const bool is_plain = value.find_first_of(" *?[{") == std::string::npos && value.find("%20") == std::string::npos;
  return is_plain ? "" : "Fabric takes no path with a space or a pattern";
}

std::string FaultOfTokens(const sql::Token& before, const sql::Token& token, const sql::Token& next) {
  if (token.Is("QUALIFY") && !before.IsAny({".", ",", "AS", "SELECT"})) return "Fabric's Spark has no QUALIFY";
  if (before.IsAny({"SELECT", "DISTINCT"}) && token.Is("TOP") && (next.Is("(") || next.kind == sql::TokenKind::kNumber))
    return "Fabric's Spark has no TOP";
  if (token.IsAny({"READ_FILES", "CLOUD_FILES"}) && next.Is("(")) return "Fabric has no " + ToLower(token.text);
  if (token.Is("::")) return "a cast with :: needs Fabric's Runtime 2.0";
  if (before.Is("*") && token.Is("EXCEPT") && next.Is("(")) return "* EXCEPT needs Fabric's Runtime 2.0";
  if (before.Is("WITH") && token.Is("RECURSIVE") && next.IsName()) return "WITH RECURSIVE needs Fabric's Runtime 2.0";
  if (token.text.find("${") != std::string_view::npos) return "Spark would take this ${...} for a setting to fill in";
  return "";
}

class FabricChecker {
 public:
  FabricChecker(const project::Project& project, const project::Declaration& declaration, project::Draft& draft,
                std::vector<std::string>& faults)
      : project_(project), declaration_(declaration), draft_(draft), faults_(faults) {}

  void CheckAll() {
    const ast::Statement& statement = declaration_.statement;
    if (declaration_.kind == lake::ObjectKind::kTask) {
      Add(statement.position, "Fabric has no tasks");
      return;
    }
    if (declaration_.name.is_of_function()) Add(statement.position, "a function in SQL needs Fabric's Runtime 2.0");
    CheckWords();
    if (const auto* table = std::get_if<ast::CreateTable>(&statement.node)) CheckProperties(table->clauses.properties);
    if (const auto* view = std::get_if<ast::CreateView>(&statement.node)) CheckProperties(view->properties);
    if (const auto* view = std::get_if<ast::CreateLakeView>(&statement.node)) {
      for (const ast::Constraint& constraint : view->constraints) CheckConstraint(constraint);
      CheckClauses(*view);
      CheckProperties(view->clauses.properties);
      CheckSettingsAndSources();
    }
  }

 private:
  void Add(Position position, const std::string& fault) {
    if (fault.empty()) return;
    const Location place = declaration_.Locate(Error({.position = position})).details().location.value();
    faults_.push_back(fmt::format("{}, line {}: {}", place.origin, place.line, fault));
  }

  void CheckWords() {
    const auto [offset, length] = declaration_.statement.position;
    const std::string_view text = std::string_view(declaration_.file->text).substr(offset, length);
    std::vector<sql::Token> tokens = TokensOf(text);
    tokens.emplace_back();
    for (size_t index = 1; index + 1 < tokens.size(); ++index)
      Add({offset + tokens[index].offset, 1}, FaultOfTokens(tokens[index - 1], tokens[index], tokens[index + 1]));
    const std::string& lakehouse = project_.config.lakehouse;
    const std::string& local_name = draft_.lake().name();
    if (!lakehouse.empty() && !EqualsIgnoreCase(lakehouse, local_name) && NamesLakehouse(text, local_name))
      Add({offset, 1}, fmt::format("in Fabric the lakehouse is {}, and not {}", Quote(lakehouse), Quote(local_name)));
  }

  void CheckConstraint(const ast::Constraint& constraint) {
    const auto add = [&](const std::string& fault) {
      if (!fault.empty()) Add(constraint.rule.position, fmt::format("constraint {}: {}", constraint.name.name, fault));
    };
    add(std::visit(Overloaded{[&](const ast::CheckRule& check) { return FaultOfCheck(check); },
                              [](const ast::UniqueRule&) -> std::string { return "Fabric has no UNIQUE"; },
                              [](const ast::ForeignKeyRule&) -> std::string { return "Fabric has no FOREIGN KEY"; },
                              [](const ast::DropLimitRule&) -> std::string { return "Fabric has no DROP LIMIT"; }},
                   constraint.rule.node));
    if (constraint.on_mismatch == MismatchAction::kWarn) add("Fabric has no ON MISMATCH WARN");
  }

  // The check was bound without error before, so it fails here only if it needs columns of the view's FROM clause.
  std::string FaultOfCheck(const ast::CheckRule& rule) {
    return declaration_.InContext(draft_, [&](statements::Context& context) -> std::string {
      const plan::PlanPtr view =
          plan::BindQuery(*sql::ParseQuery("SELECT * FROM " + declaration_.name.ToSql()), context.Binding());
      try {
        const plan::BoundCheck check = plan::BindCheck(*rule.condition, view->columns, {}, context.Binding());
        if (!check.aggregates.empty()) return "Fabric has no check on the whole view";
        const bool is_fixed = plan::VolatilityOf(check.condition) == plan::Volatility::kImmutable;
        return is_fixed ? "" : "Fabric may refuse a check that reads the clock";
      } catch (const Error&) {
        return "in Fabric a check sees only the view's own columns";
      }
    });
  }

  void CheckClauses(const ast::CreateLakeView& view) {
    const Position start = declaration_.statement.position;
    if (view.is_streaming) Add(start, "Fabric has no streaming tables");
    if (view.frozen) Add(view.frozen->position, "Fabric has no FROZEN WHERE");
    if (!view.columns.empty()) Add(start, "Fabric takes no declared columns for a query");
    if (!view.column_comments.empty())
      Add(view.column_comments[0].column.position, "Fabric takes no comments on a view's columns");
    if (!view.clauses.cluster_by.empty())
      Add(view.clauses.cluster_by[0].position, "Fabric's grammar for a view has no CLUSTER BY");
    if (view.hints.size() > 1) Add(view.hints[1].name.position, "Fabric takes one REFRESH_HINT");
    if (!view.hints.empty() && !EqualsIgnoreCase(declaration_.session.Setting(statements::kViewVectorsKey), "true")) {
      Add(view.hints[0].name.position,
          fmt::format("in Fabric a hint needs SET {} = true before it", statements::kViewVectorsKey));
    }
    if (!view.files) return;
    if (!view.files->columns.empty())
      Add(view.files->columns[0].name.position, "Fabric takes no declared columns for files");
    for (const ast::Property& option : view.files->options) Add(option.position, FaultOfFileOption(option));
  }

  void CheckProperties(const std::vector<ast::Property>& properties) {
    for (const ast::Property& property : properties) {
      if (property.key == lake::kPythonProperty) {
        Add(property.position, "a SQL cell cannot hold Python functions; copy this view's Python into the notebook");
      } else if (property.key.starts_with("mlv.")) {
        Add(property.position, fmt::format("the property {} has no effect in Fabric", property.key));
      }
    }
  }

  void CheckSettingsAndSources() {
    const Position start = declaration_.statement.position;
    if (declaration_.session.settings != plan::Settings{})
      Add(start, "Fabric's scheduled refreshes do not keep the time zone or ANSI mode that a notebook sets");
    for (const lake::ObjectName& source : draft_.Get(declaration_.name)->RequireDefinition().sources) {
      const lake::ObjectPtr object = source.schema.empty() ? nullptr : draft_.Find(source);
      if (lake::IsLedger(source)) {
        Add(start, fmt::format("Fabric does not have {} with these columns", source.ToString()));
      } else if (object && object->kind == lake::ObjectKind::kPlainView && !source.is_of_function()) {
        Add(start, fmt::format("Fabric may refuse to read the plain view {}", source.ToString()));
      }
    }
  }

  const project::Project& project_;
  const project::Declaration& declaration_;
  project::Draft& draft_;
  std::vector<std::string>& faults_;
};

}  // namespace

std::vector<std::string> FindFabricFaults(const project::Project& project, project::Draft& draft) {
  std::vector<std::string> faults;
  for (const auto& [name, declaration] : project.declarations)
    FabricChecker(project, declaration, draft, faults).CheckAll();
  for (const schedule::Schedule& declared : project.config.schedules)
    faults.push_back(fmt::format("{}: a notebook cannot hold the schedule {}", project::kConfigFile, declared.name));
  return faults;
}

}  // namespace mlv::exchange
