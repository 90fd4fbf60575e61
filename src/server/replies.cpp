#include "server/replies.h"

#include <new>

#include "base/error_code.h"

namespace mlv::server {
namespace {

int StatusOfError(const Error& error) {
  switch (error.code()) {
    case ErrorCode::kNotAllowed:
      return 403;
    case ErrorCode::kTableNotFound:
    case ErrorCode::kViewNotFound:
    case ErrorCode::kRunNotFound:
    case ErrorCode::kScheduleNotFound:
      // A name that is missing in the user's SQL makes a bad request, and not a missing resource.
      return error.details().location ? 400 : 404;
    case ErrorCode::kTableExists:
    case ErrorCode::kScheduleExists:
    case ErrorCode::kHasDependants:
    case ErrorCode::kDeltaConflict:
    case ErrorCode::kRefreshConflict:
      return 409;
    case ErrorCode::kStorage:
    case ErrorCode::kInternal:
      return 500;
    default:
      return 400;
  }
}

}  // namespace

Refusal::Refusal(int status, std::string code, std::string message, std::string hint)
    : status(status), code(std::move(code)), message(std::move(message)), hint(std::move(hint)) {}

Refusal::Refusal(const Error& error)
    : Refusal(StatusOfError(error), std::string(ErrorCodeName(error.code())), error.message(), error.details().hint) {
  const std::optional<Location>& place = error.details().location;
  if (place && place->origin.empty()) {
    location = place;
  } else if (place) {
    message += fmt::format(" (in {}, line {})", place->origin, place->line);
  }
}

void ThrowInvalid(std::string message, std::string hint) {
  throw Refusal(400, "MLV_INVALID_REQUEST", std::move(message), std::move(hint));
}

Refusal CurrentRefusal() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const Error& error) {
    return Refusal(error);
  } catch (const std::bad_alloc&) {
    return Refusal(Error(ErrorCode::kOutOfMemory, "there is not enough memory"));
  } catch (const std::exception& exception) {
    return Refusal(InternalError(exception.what()));
  }
}

Json RefusalJson(const Refusal& refusal) {
  Json json{{"code", refusal.code}, {"message", refusal.message}};
  if (!refusal.hint.empty()) json["hint"] = refusal.hint;
  if (refusal.location) {
    json["line"] = refusal.location->line;
    json["column"] = refusal.location->column;
    json["width"] = refusal.location->width;
  }
  return json;
}

Refusal RefusalOf(const Response& response) {
  const Json json = Json::parse(response.body).at("error");
  Refusal refusal(response.status, TextAt(json, "code"), TextAt(json, "message"), StringAt(json, {"hint"}));
  if (!json.contains("line")) return refusal;
  Location& place = refusal.location.emplace();
  json.at("line").get_to(place.line);
  json.at("column").get_to(place.column);
  json.at("width").get_to(place.width);
  return refusal;
}

std::string RefusalText(const Refusal& refusal) {
  std::string text = fmt::format("[{}] {}", refusal.code, refusal.message);
  if (!refusal.hint.empty()) text += ". " + refusal.hint;
  if (refusal.location) text += fmt::format(" (line {}, column {})", refusal.location->line, refusal.location->column);
  return text;
}

Response Reply(const Json& body, int status) { return {.status = status, .body = Dump(body)}; }

Response RefusalReply(const Refusal& refusal) { return Reply({{"error", RefusalJson(refusal)}}, refusal.status); }

}  // namespace mlv::server
