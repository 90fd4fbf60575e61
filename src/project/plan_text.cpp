#include "project/plan_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/text.h"
#include "runs/result_json.h"

namespace mlv::project {
namespace {

/// Escapes text for a Markdown paragraph or table cell, so that it cannot become markup, a mention or a link.
std::string MarkdownText(std::string_view text) {
  std::string escaped;
  for (const char character : ToValidUtf8(text)) {
    if (std::string_view("\\`*_[]|~#$!").find(character) != std::string_view::npos) escaped += '\\';
    if (character == '<' || character == '>' || character == '&' || character == '@') {
      escaped += fmt::format("&#{};", static_cast<int>(character));
    } else {
      escaped += character == '\n' || character == '\r' ? ' ' : character;
    }
  }
  return escaped;
}

std::string MarkdownBlock(std::string_view text) {
  std::string fence = "```";
  while (text.find(fence) != std::string_view::npos) fence += '`';
  return fmt::format("{0}text\n{1}\n{0}\n", fence, ToValidUtf8(text));
}

std::string MarkdownRow(const Change& change) {
  std::vector<std::string> columns;
  columns.reserve(change.columns.size());
  for (const ColumnChange& column : change.columns) columns.push_back(MarkdownText(column.Describe()));
  return fmt::format("| {1}{0}{1} | {2} | {3} | {4} | {5} |\n", ActionName(change.action),
                     change.action >= Action::kRemove ? "**" : "", MarkdownText(change.name.ToString()),
                     change.KindName(), MarkdownText(fmt::to_string(fmt::join(change.reasons, "; "))),
                     fmt::join(columns, "<br>"));
}

Json ChangeJson(const Change& change) {
  Json json{{"action", ActionName(change.action)}, {"name", change.name.ToString()}, {"kind", change.KindName()},
            {"builds", change.Builds()},           {"reasons", change.reasons},      {"columns", Json::array()}};
  for (const ColumnChange& column : change.columns) {
    json["columns"].push_back(
        {{"name", column.name}, {"before", JsonOrNull(column.before)}, {"after", JsonOrNull(column.after)}});
  }
  return json;
}

Json LocatedErrorJson(const Error& error) {
  Json json = runs::ErrorJson(error);
  const std::optional<Location>& place = error.details().location;
  json["file"] = place ? JsonOrNull(place->origin) : Json();
  json["line"] = place ? Json(place->line) : Json();
  json["column"] = place ? Json(place->column) : Json();
  return json;
}

}  // namespace

std::string Summarize(const Plan& plan) {
  std::vector<std::string> parts;
  if (!plan.errors.empty()) parts.push_back(Counted(std::ssize(plan.errors), "error"));
  for (const Action action :
       {Action::kBreak, Action::kAdd, Action::kAlter, Action::kRebuild, Action::kDescribe, Action::kRemove}) {
    const int64_t count = std::ranges::count(plan.changes, action, &Change::action);
    if (count > 0)
      parts.push_back(
          fmt::format("{} {} {}", WithThousands(count), action == Action::kBreak ? "would" : "to", ActionName(action)));
  }
  if (parts.empty()) parts.emplace_back("no changes");
  if (plan.unchanged > plan.borrowed) parts.push_back(WithThousands(plan.unchanged - plan.borrowed) + " unchanged");
  if (plan.borrowed > 0) parts.push_back(WithThousands(plan.borrowed) + " read from the base");
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string PlanMarkdown(const Plan& plan, const std::string& target) {
  std::string text =
      fmt::format("### Plan{}: {}\n", target.empty() ? "" : " for " + MarkdownText(target), Summarize(plan));
  for (const Error& error : plan.errors) text += "\n" + MarkdownBlock(error.Describe());
  if (!plan.changes.empty()) text += "\n| Action | Name | Kind | Why | Columns |\n|---|---|---|---|---|\n";
  for (const Change& change : plan.changes) text += MarkdownRow(change);
  if (std::ranges::count(plan.changes, Action::kRemove, &Change::action) > 0)
    text += "\nOnly `mlv apply --prune` removes anything.\n";
  for (const std::string& warning : plan.warnings) text += fmt::format("\n> **Warning:** {}\n", MarkdownText(warning));
  return text;
}

Json PlanJson(const Plan& plan, const Target& target) {
  Json json{{"target", JsonOrNull(target.name)}, {"changes", Json::array()},    {"errors", Json::array()},
            {"warnings", plan.warnings},         {"unchanged", plan.unchanged}, {"borrowed", plan.borrowed}};
  for (const Change& change : plan.changes) json["changes"].push_back(ChangeJson(change));
  for (const Error& error : plan.errors) json["errors"].push_back(LocatedErrorJson(error));
  return json;
}

}  // namespace mlv::project
