#include "pipeline/together.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error_code.h"
#include "refresh/result.h"

namespace mlv::pipeline {
namespace {

bool HasLostRace(const lake::ViewResult& result) {
  return result.error && result.error->code() == ErrorCode::kRefreshConflict;
}

void FailWritten(std::vector<lake::ViewResult>& results, const Error& error) {
  if (std::ranges::none_of(results, &lake::ViewResult::HasWritten)) throw Error(error);
  for (lake::ViewResult& result : results) {
    if (result.HasWritten()) refresh::MarkFailed(result, error);
  }
}

void FailLeftOut(std::vector<lake::ViewResult>& results, const std::set<lake::ObjectName>& left_out) {
  if (left_out.empty()) return;
  const Error error({.code = ErrorCode::kNotPublished,
                     .message = "another program wrote to one of the run's views while they were being published",
                     .hint = "The views before it in the run are published. Run the command again for the rest."});
  const auto is_left_out = [&](const lake::ViewResult& result) { return left_out.contains(result.name); };
  if (std::ranges::none_of(results, is_left_out)) throw Error(error);
  for (lake::ViewResult& result : results) {
    if (is_left_out(result)) result.MarkFailed(error);
  }
}

/// Publishes an attempt, or marks its results with the reason why not. Returns false if another attempt should follow.
bool TryPublish(write::Publication& publication, Staged& staged) {
  const bool is_last = publication.keeps_others_out();
  if (const std::optional<std::string> obstacle = FindObstacle(staged.results)) {
    if (!is_last && std::ranges::any_of(staged.results, HasLostRace)) return false;
    for (lake::ViewResult& result : staged.results) {
      if (result.status == lake::Status::kCompleted && publication.Changes(result.name))
        result.MarkUnpublished(*obstacle);
    }
    return true;
  }
  std::set<lake::ObjectName> left_out;
  try {
    left_out = publication.Publish(staged.order);
  } catch (const Error& error) {
    if (!is_last && error.code() == ErrorCode::kDeltaConflict) return false;
    FailWritten(staged.results, error);
  }
  FailLeftOut(staged.results, left_out);
  return true;
}

}  // namespace

std::vector<lake::ViewResult> PublishTogether(lake::Lake& lake, runs::LiveRun& run,
                                              const std::function<Staged(write::Publication&)>& stage) {
  for (bool is_first = true;; is_first = false) {
    write::Publication publication(lake, run.context().id());
    if (!is_first) publication.KeepOthersOut();
    Staged staged = stage(publication);
    if (TryPublish(publication, staged)) {
      for (const std::string& warning : publication.warnings()) run.Warn(warning);
      return std::move(staged.results);
    }
    run.NoteRestart(staged.order);
  }
}

std::optional<std::string> FindObstacle(const std::vector<lake::ViewResult>& results) {
  if (std::ranges::count(results, lake::Status::kCancelled, &lake::ViewResult::status) > 0)
    return "the run was cancelled";
  const auto failed = std::ranges::find(results, lake::Status::kFailed, &lake::ViewResult::status);
  if (failed == results.end()) return std::nullopt;
  return fmt::format("the {} {} failed", failed->is_task ? "task" : "view", failed->name.ToString());
}

}  // namespace mlv::pipeline
