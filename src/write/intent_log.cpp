#include "write/intent_log.h"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/error_code.h"
#include "base/overloaded.h"
#include "base/text.h"
#include "base/uuid.h"
#include "delta/commit_guard.h"
#include "delta/drop.h"
#include "delta/move.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "lake/name_json.h"
#include "write/new_folder.h"

namespace mlv::write {
namespace {

std::optional<std::string> ContentAt(const Json& json, const char* key) {
  return json.at(key).is_null() ? std::nullopt : std::optional(TextAt(json, key));
}

Json StepToJson(const PublicationStep& step) {
  const Overloaded encode{
      [](const CommitStep& commit) -> Json {
        return {{"table", commit.folder},
                {"version", commit.commit.version},
                {"tableId", commit.commit.table_id},
                {"commit", commit.commit.text}};
      },
      [](const FileStep& file) -> Json {
        return {{"file", file.path}, {"before", JsonOrNull(file.before)}, {"after", JsonOrNull(file.after)}};
      },
      [](const MoveStep& move) -> Json {
        return {
            {"from", move.from}, {"to", move.to}, {"definitionHash", move.definition_hash}, {"tableId", move.table_id}};
      },
      [](const ClearStep& clear) -> Json { return {{"clear", clear.folder}}; }};
  Json json = std::visit(encode, step.action);
  if (!step.subject.name.empty()) json["subject"] = lake::NameToJson(step.subject);
  return json;
}

// A lake may come from anywhere, and its files must not lead a writer out of it.
std::string PathWithinLake(const Json& json, const char* key, std::string_view origin) {
  const std::string path = TextAt(json, key);
  if ((path.starts_with("Tables/") || path.starts_with("Files/_mlv/")) &&
      std::ranges::count(Split(path, '/'), "..") == 0)
    return path;
  throw Error(ErrorCode::kInvalidFile, fmt::format("{} is damaged: it names the path {}", origin, QuoteString(path)));
}

PublicationStep StepFromJson(const Json& json, std::string_view origin) {
  const auto path = [&](const char* key) { return PathWithinLake(json, key, origin); };
  PublicationStep step;
  if (json.contains("subject")) step.subject = lake::NameFromJson(json.at("subject"));
  if (json.contains("table")) {
    step.action =
        CommitStep{path("table"), {NumberAt(json, "version"), TextAt(json, "tableId"), TextAt(json, "commit")}};
  } else if (json.contains("file")) {
    step.action = FileStep{path("file"), ContentAt(json, "before"), ContentAt(json, "after")};
  } else if (json.contains("clear")) {
    step.action = ClearStep{path("clear")};
  } else {
    step.action = MoveStep{path("from"), path("to"), json.value("definitionHash", ""), json.value("tableId", "")};
  }
  return step;
}

delta::Log LogAt(lake::Lake& lake, const std::string& folder) { return {lake.root().Child(folder), lake.database()}; }

std::string IdOfMoved(lake::Lake& lake, const MoveStep& step) {
  if (!step.table_id.empty()) return step.table_id;
  std::optional<delta::TableHead> head = delta::ReadHead(LogAt(lake, step.from));
  if (!head) head = delta::ReadHead(LogAt(lake, step.to));
  return head ? head->id : "";
}

StepState StateOfStep(lake::Lake& lake, const CommitStep& step) {
  const storage::Place folder = lake.root().Child(step.folder);
  if (!step.commit.Follows(lake.ReadLatest(folder)))
    return step.commit.IsIn(folder) ? StepState::kDone : StepState::kOvertaken;
  return delta::AllExist(step.commit.NeededFiles(folder)) ? StepState::kOpen : StepState::kOvertaken;
}

StepState StateOfStep(const lake::Lake& lake, const FileStep& step) {
  const std::optional<std::string> content = lake.root().Child(step.path).Read();
  if (content == step.before) return StepState::kOpen;
  return content == step.after ? StepState::kDone : StepState::kOvertaken;
}

StepState StateOfStep(lake::Lake& lake, const MoveStep& step) {
  const std::string id = IdOfMoved(lake, step);
  if (delta::HasTable(LogAt(lake, step.from), id)) return StepState::kOpen;
  return delta::HasTable(LogAt(lake, step.to), id) ? StepState::kDone : StepState::kOvertaken;
}

// No other step depends on a ClearStep, so it counts as done and never holds them up.
StepState StateOfStep(const lake::Lake& /*lake*/, const ClearStep& /*step*/) { return StepState::kDone; }

bool TakeCommit(lake::Lake& lake, const CommitStep& step) {
  const delta::Log log = LogAt(lake, step.folder);
  if (!PutSealed(log, step.commit, lake.ReadLatest(log.location()))) return false;
  if (step.commit.version == 0) lake::MarkOfNewTable(log.location()).Delete();
  return true;
}

bool TakeMove(lake::Lake& lake, const MoveStep& step, const std::function<bool()>& is_still_wanted) {
  const storage::Place to = lake.root().Child(step.to);
  // On the local disk, a folder cannot be moved onto one that is there.
  if (to.IsLocal()) DeleteLeftovers(to);
  return delta::MoveTable(LogAt(lake, step.from), to, IdOfMoved(lake, step), is_still_wanted) ==
         delta::MoveOutcome::kMoved;
}

}  // namespace

std::string PathInLake(const lake::Lake& lake, const storage::Place& place) {
  const std::string root = lake.root().path() + "/";
  if (!place.path().starts_with(root)) ThrowInternal(place.path() + " is outside the lake that is written to");
  return place.path().substr(root.size());
}

StepState StateOf(lake::Lake& lake, const PublicationStep& step) {
  return std::visit([&](const auto& action) { return StateOfStep(lake, action); }, step.action);
}

std::string EncodeSteps(const std::vector<PublicationStep>& steps) {
  Json json{{"format", lake::kFormatVersion}, {"id", NewUuid()}, {"steps", Json::array()}};
  for (const PublicationStep& step : steps) json["steps"].push_back(StepToJson(step));
  return Dump(json);
}

std::vector<PublicationStep> DecodeSteps(std::string_view text, std::string_view origin) {
  return Decode(text, origin, [&](const Json& json) {
    lake::RefuseNewerFormat(NumberAt(json, "format"), origin);
    std::vector<PublicationStep> steps;
    for (const Json& step : json.at("steps")) steps.push_back(StepFromJson(step, origin));
    return steps;
  });
}

storage::Place PublicationFile(const lake::Lake& lake) { return lake::StateFolder(lake.root()).Child("publish.json"); }

Intent Intent::Make(lake::Lake& lake, std::vector<PublicationStep> steps) {
  std::string text = EncodeSteps(steps);
  if (!PublicationFile(lake).ReplaceIf(std::nullopt, text)) {
    throw Error({.code = ErrorCode::kDeltaConflict,
                 .message = "another command is changing the lake's tables and views",
                 .hint = "Nothing was changed. Run the command again."});
  }
  return {lake, std::move(steps), std::move(text)};
}

std::optional<Intent> Intent::Read(lake::Lake& lake) {
  const storage::Place file = PublicationFile(lake);
  const std::optional<std::string> text = file.Read();
  if (!text) return std::nullopt;
  return Intent(lake, DecodeSteps(*text, file.path()), *text);
}

bool Intent::IsPending() const { return PublicationFile(*lake_).Read() == text_; }

void Intent::End() const { std::ignore = PublicationFile(*lake_).ReplaceIf(text_, std::nullopt); }

bool Intent::TakeStep(const PublicationStep& step) const {
  const auto is_done = [&] { return StateOf(*lake_, step) == StepState::kDone; };
  if (!IsPending()) return is_done();
  const Overloaded take{[&](const CommitStep& commit) { return TakeCommit(*lake_, commit); },
                        [&](const FileStep& file) {
                          return lake_->root().Child(file.path).ReplaceIf(file.before, file.after) || is_done();
                        },
                        [&](const MoveStep& move) { return TakeMove(*lake_, move, [&] { return IsPending(); }); },
                        [&](const ClearStep& clear) {
                          delta::ClearDropped(lake_->root().Child(clear.folder));
                          return true;
                        }};
  try {
    return std::visit(take, step.action);
  } catch (const Error& error) {
    // An old folder that cannot be cleared must not stand in the way of every later write.
    const bool clears = std::holds_alternative<MoveStep>(step.action) || std::holds_alternative<ClearStep>(step.action);
    if (error.code() != ErrorCode::kStorage || !clears || !is_done()) throw;
    return true;
  }
}

size_t Intent::CarryOut() const {
  const auto is_overtaken = [&](const PublicationStep& step) { return StateOf(*lake_, step) == StepState::kOvertaken; };
  const bool is_lost = steps_.size() > 1 && StateOf(*lake_, steps_.front()) == StepState::kOpen &&
                       std::any_of(steps_.begin() + 1, steps_.end(), is_overtaken);
  size_t done = 0;
  while (!is_lost && done < steps_.size() && TakeStep(steps_[done])) ++done;
  End();
  return done;
}

}  // namespace mlv::write
