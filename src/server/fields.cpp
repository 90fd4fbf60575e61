#include "server/fields.h"

#include <algorithm>

#include "base/text.h"
#include "base/value_text.h"

namespace mlv::server {
namespace {

// A body is bounded because copying and printing JSON recurse, and finding a key takes linear time.
constexpr int kDeepestBody = 16;
constexpr int kMostKeys = 10'000;

[[noreturn]] void ThrowWrongField(std::string_view key, std::string_view description) {
  ThrowInvalid(fmt::format("{} must be {}", Quote(key), description));
}

}  // namespace

Fields::Fields(const Json& object) : object_(&object) {
  if (!object.is_object()) ThrowInvalid(fmt::format("a JSON object is needed in place of this {}", object.type_name()));
}

Fields::Fields(std::shared_ptr<const Json> document) : Fields(*document) { document_ = std::move(document); }

bool Fields::Has(const char* key) const { return object_->contains(key) && !object_->at(key).is_null(); }

const Json& Fields::Require(const char* key, Json::value_t type, std::string_view description) const {
  if (!Has(key)) ThrowInvalid(Quote(key) + " is required");
  if (object_->at(key).type() != type) ThrowWrongField(key, description);
  return object_->at(key);
}

std::string Fields::Text(const char* key, const char* fallback) const {
  if (fallback != nullptr && !Has(key)) return fallback;
  return Require(key, Json::value_t::string, "text").get<std::string>();
}

int64_t Fields::Number(const char* key, int64_t least, int64_t most) const {
  const std::string description = fmt::format("a whole number from {} to {}", least, most);
  const auto number = Require(key, Json::value_t::number_unsigned, description).get<int64_t>();
  if (number < least || number > most) ThrowWrongField(key, description);
  return number;
}

bool Fields::Flag(const char* key, std::optional<bool> fallback) const {
  if (fallback && !Has(key)) return *fallback;
  return Require(key, Json::value_t::boolean, "true or false").get<bool>();
}

Fields Fields::Object(const char* key) const { return Fields(Require(key, Json::value_t::object, "an object")); }

size_t Fields::Choice(const char* key, const std::vector<std::string>& choices) const {
  const std::string text = Text(key);
  const auto found =
      std::ranges::find_if(choices, [&](const std::string& each) { return EqualsIgnoreCase(each, text); });
  if (found == choices.end()) ThrowWrongField(key, "one of " + QuoteAll(choices));
  return static_cast<size_t>(found - choices.begin());
}

std::vector<std::string> Fields::Texts(const char* key) const {
  std::vector<std::string> texts;
  if (!Has(key)) return texts;
  for (const Json& item : Require(key, Json::value_t::array, "a list of texts")) {
    if (!item.is_string()) ThrowWrongField(key, "a list of texts");
    texts.push_back(item.get<std::string>());
  }
  return texts;
}

std::vector<Fields> Fields::Objects(const char* key) const {
  std::vector<Fields> objects;
  if (!Has(key)) return objects;
  for (const Json& item : Require(key, Json::value_t::array, "a list of objects")) objects.emplace_back(item);
  return objects;
}

void Fields::RefuseOthers(const std::vector<std::string>& keys) const {
  for (auto entry = object_->begin(); entry != object_->end(); ++entry) {
    if (std::ranges::find(keys, entry.key()) != keys.end()) continue;
    ThrowInvalid("there is no key " + Quote(entry.key()), fmt::format("The keys are {}.", QuoteAll(keys)));
  }
}

Fields ParseBody(const Request& request) {
  int keys = 0;
  const auto bound = [&keys](int depth, Json::parse_event_t event, const Json& /*parsed*/) {
    if (event == Json::parse_event_t::key) ++keys;
    if (depth > kDeepestBody || keys > kMostKeys) ThrowInvalid("the body is nested too deeply, or has too many keys");
    return true;
  };
  try {
    Json body = Trim(request.body).empty() ? Json() : Json::parse(request.body, bound);
    return Fields(std::make_shared<const Json>(body.is_null() ? Json::object() : std::move(body)));
  } catch (const Json::exception& fault) {
    const std::string_view reason = fault.what();
    ThrowInvalid(fmt::format("the body is not JSON: {}", Trim(reason.substr(reason.find(']') + 1, 200))));
  }
}

std::optional<int64_t> NumberParameter(const Request& request, const std::string& name) {
  const std::optional<std::string> text = request.Parameter(name);
  if (!text) return std::nullopt;
  const std::optional<int64_t> number = ParseInteger(*text);
  if (!number || *number < 1) ThrowWrongField(name, "a whole number above 0");
  return number;
}

int64_t LimitOf(const Request& request, int64_t fallback, int64_t most) {
  return std::min(NumberParameter(request, "limit").value_or(fallback), most);
}

}  // namespace mlv::server
