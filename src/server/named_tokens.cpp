#include "server/named_tokens.h"

#include <fmt/ranges.h>
#include <openssl/sha.h>

#include <array>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "lake/documents.h"
#include "lake/lake.h"
#include "lake/layout.h"
#include "server/tokens.h"

namespace mlv::server {
namespace {

// A token is this prefix, its name, an underscore and its secret. The name says which file to check it against.
constexpr std::string_view kTokenPrefix = "mlv_";
constexpr std::string_view kTokenFileEnding = ".json";
constexpr int64_t kTokenFormat = 1;
constexpr int64_t kCacheMillis = 2000;

bool IsTokenName(std::string_view name) {
  constexpr size_t kLongest = 64;
  return !name.empty() && name.size() <= kLongest &&
         name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == std::string_view::npos;
}

// A token is random and long, so a quick hash is as good as a slow one.
std::string HashOfToken(std::string_view token) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> hash{};
  ::SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), hash.data());
  return fmt::format("{:02x}", fmt::join(hash, ""));
}

}  // namespace

NamedTokens::NamedTokens(const lake::Lake& lake) : folder_(lake::StateFolder(lake.root()).Child("tokens")) {}

storage::Place NamedTokens::FileOf(std::string_view name) const {
  if (IsTokenName(name)) return folder_.Child(fmt::format("{}{}", name, kTokenFileEnding));
  throw Error({.code = ErrorCode::kUsage,
               .message = Quote(name) + " cannot be the name of a token",
               .hint = "Use up to 64 small letters, digits, hyphens and underscores."});
}

std::string NamedTokens::Create(const Caller& holder) const {
  std::string token = fmt::format("{}{}_{}", kTokenPrefix, holder.name, GenerateToken());
  const Json document{{"format", kTokenFormat},
                      {"sha256", HashOfToken(token)},
                      {"writes", holder.right == Right::kWrite},
                      {"schemas", holder.schemas},
                      {"created", NowMicros()}};
  if (FileOf(holder.name).PutIfAbsent(Dump(document)) == storage::PutOutcome::kWritten) return token;
  throw Error({.code = ErrorCode::kUsage,
               .message = "there already is a token " + Quote(holder.name),
               .hint = "Revoke it first, or choose another name."});
}

void NamedTokens::Revoke(const std::string& name) const {
  const storage::Place file = FileOf(name);
  if (!file.Exists()) throw Error(ErrorCode::kUsage, "there is no token " + Quote(name));
  file.DeleteFile();
}

std::optional<NamedToken> NamedTokens::Read(std::string_view name) const {
  const std::optional<std::string> text = IsTokenName(name) ? FileOf(name).Read() : std::nullopt;
  if (!text) return std::nullopt;
  const std::string origin = "the token " + Quote(name);
  return Decode(*text, origin, [&](const Json& json) {
    lake::RefuseNewerFormat(NumberAt(json, "format"), origin, kTokenFormat);
    NamedToken token{.holder = Caller{.name = std::string(name), .id = TextAt(json, "sha256")},
                     .created_micros = NumberAt(json, "created")};
    json.at("schemas").get_to(token.holder.schemas);
    token.holder.right = json.at("writes").get<bool>() ? Right::kWrite : Right::kRead;
    if (!token.holder.schemas.empty()) token.holder.right = Right::kQuery;
    return token;
  });
}

std::vector<NamedToken> NamedTokens::List() const {
  std::vector<NamedToken> tokens;
  for (const storage::Entry& entry : folder_.List()) {
    if (!entry.name.ends_with(kTokenFileEnding)) continue;
    if (auto token = Read(entry.name.substr(0, entry.name.size() - kTokenFileEnding.size())))
      tokens.push_back(*std::move(token));
  }
  return tokens;
}

// Cloud storage is too slow to read at each request, so tokens are cached there, and a revoked one lasts a moment
// longer.
std::optional<Caller> NamedTokens::ReadCached(const std::string& name) {
  std::unique_lock lock(mutex_);
  std::erase_if(cache_, [](const auto& entry) { return entry.second.age.ElapsedMillis() > kCacheMillis; });
  if (const auto found = cache_.find(name); found != cache_.end()) return found->second.holder;
  lock.unlock();
  const std::optional<NamedToken> token = Read(name);
  if (!token) return std::nullopt;
  lock.lock();
  if (!folder_.IsLocal()) cache_[name] = {.holder = token->holder};
  return token->holder;
}

std::optional<Caller> NamedTokens::FindHolder(std::string_view token) {
  if (!token.starts_with(kTokenPrefix)) return std::nullopt;
  const std::string_view rest = token.substr(kTokenPrefix.size());
  const std::optional<Caller> holder = ReadCached(std::string(rest.substr(0, rest.rfind('_'))));
  return holder && holder->id == HashOfToken(token) ? holder : std::nullopt;
}

}  // namespace mlv::server
