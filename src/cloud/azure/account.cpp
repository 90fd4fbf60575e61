#include "cloud/azure/account.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <optional>
#include <sstream>
#include <string_view>

#include "cloud/environment.h"
#include "cloud/replies.h"

namespace mlv::cloud::azure {
namespace {

constexpr std::string_view kFabricDomain = ".fabric.microsoft.com";
constexpr std::string_view kAccountMark = "{account}";

std::string FirstLabel(const std::string& host) { return host.substr(0, host.find('.')); }

std::string Trimmed(const std::string& text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(" \t\r\n") + 1 - first);
}

// A URL can come from a table's log, which anyone may have written, so a token goes only to Microsoft's own domains.
std::string BlobEndpointOf(std::string host) {
  constexpr std::array<std::string_view, 5> kDomains = {".core.windows.net", ".core.usgovcloudapi.net",
                                                        ".core.chinacloudapi.cn", ".storage.azure.net", kFabricDomain};
  const bool is_plain = std::ranges::all_of(
      host, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '.' || letter == '-'; });
  if (!is_plain || std::ranges::none_of(kDomains, [&](std::string_view domain) { return host.ends_with(domain); })) {
    throw BadSetting(
        "the host is not one of Azure Storage or OneLake; name any other server in AZURE_STORAGE_ENDPOINT");
  }
  if (const size_t at = host.find(".dfs."); at != std::string::npos) host.replace(at, 5, ".blob.");
  return "https://" + host;
}

/// Returns the fields of a connection string, keyed by their names in lower case.
std::map<std::string, std::string> SplitConnectionString(const std::string& text) {
  std::map<std::string, std::string> fields;
  std::istringstream stream(text);
  for (std::string field; std::getline(stream, field, ';');) {
    if (Trimmed(field).empty()) continue;
    const size_t equals = field.find('=');
    if (equals == std::string::npos) throw BadSetting("AZURE_STORAGE_CONNECTION_STRING is not a list of NAME=VALUE");
    fields[LowerCase(Trimmed(field.substr(0, equals)))] = Trimmed(field.substr(equals + 1));
  }
  return fields;
}

/// The account is the first label of the host, or on an emulator the path.
std::string AccountAt(const std::string& endpoint) {
  const std::string address = endpoint.substr(endpoint.find("://") + 3);
  const size_t slash = address.rfind('/');
  return slash == std::string::npos ? FirstLabel(address) : address.substr(slash + 1);
}

std::optional<Account> FromConnectionString() {
  auto fields = SplitConnectionString(Variable("AZURE_STORAGE_CONNECTION_STRING"));
  if (fields.empty()) return std::nullopt;
  Account account{
      .name = fields["accountname"], .key = fields["accountkey"], .signature = fields["sharedaccesssignature"]};
  if (const std::string& endpoint = fields["blobendpoint"]; !endpoint.empty()) {
    account.endpoint = CheckEndpoint(endpoint, "the BlobEndpoint of AZURE_STORAGE_CONNECTION_STRING");
    if (account.name.empty()) account.name = AccountAt(account.endpoint);
  } else if (const std::string& suffix = fields["endpointsuffix"]; !suffix.empty()) {
    account.endpoint = CheckEndpoint("https://" + account.name + ".blob." + suffix, "AZURE_STORAGE_CONNECTION_STRING");
  }
  if (account.name.empty()) throw BadSetting("AZURE_STORAGE_CONNECTION_STRING has no AccountName and no BlobEndpoint");
  account.name = LowerCase(account.name);
  return account;
}

std::optional<Account> FromVariables() {
  Account account{.name = LowerCase(Variable("AZURE_STORAGE_ACCOUNT_NAME")),
                  .key = Trimmed(Variable("AZURE_STORAGE_ACCOUNT_KEY")),
                  .signature = Trimmed(Variable("AZURE_STORAGE_SAS_TOKEN"))};
  return account.name.empty() ? std::nullopt : std::optional(account);
}

Account Choose(const std::string& host) {
  if (host.ends_with(kFabricDomain)) {
    // OneLake has no keys, and one account behind all of its hosts.
    const std::optional<Account> named = FromVariables();
    return {.name = "onelake", .signature = named && named->name == "onelake" ? named->signature : ""};
  }
  for (const std::optional<Account>& account : {FromConnectionString(), FromVariables()}) {
    if (account && (host.empty() || account->name == FirstLabel(host))) return *account;
  }
  if (host.empty()) throw BadSetting("az:// needs AZURE_STORAGE_ACCOUNT_NAME or AZURE_STORAGE_CONNECTION_STRING");
  return {.name = FirstLabel(host)};
}

/// Returns AZURE_STORAGE_ENDPOINT, or "" if it is unset or meant for another account, whose endpoint could serve a
/// container of the same name.
std::string OverriddenEndpoint(const std::string& account) {
  std::string endpoint = Variable("AZURE_STORAGE_ENDPOINT");
  if (endpoint.empty()) return "";
  if (const size_t at = endpoint.find(kAccountMark); at != std::string::npos) {
    endpoint.replace(at, kAccountMark.size(), account);
  } else {
    std::optional<Account> owner = FromVariables();
    if (!owner) owner = FromConnectionString();
    if (owner && owner->name != account) return "";
  }
  return CheckEndpoint(endpoint, "AZURE_STORAGE_ENDPOINT");
}

bool IsBase64(const std::string& text) {
  const auto is_digit = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '+' || letter == '/';
  };
  const std::string digits = text.substr(0, text.find_last_not_of('=') + 1);
  return text.size() % 4 == 0 && text.size() - digits.size() <= 2 && std::ranges::all_of(digits, is_digit);
}

}  // namespace

Account FindAccount(const std::string& host) {
  Account account = Choose(host);
  if (std::string endpoint = OverriddenEndpoint(account.name); !endpoint.empty())
    account.endpoint = std::move(endpoint);
  if (account.endpoint.empty()) {
    account.endpoint = BlobEndpointOf(host.empty() ? account.name + ".blob.core.windows.net" : host);
  }
  if (!IsBase64(account.key)) throw BadSetting("the key of the storage account is not in Base64");
  if (account.signature.starts_with('?')) account.signature.erase(0, 1);
  if (account.key.empty() && account.signature.empty() && account.endpoint.starts_with("http://")) {
    throw BadSetting("no key or signature is set for the account " + account.name +
                     ", and a token needs an https:// endpoint");
  }
  return account;
}

}  // namespace mlv::cloud::azure
