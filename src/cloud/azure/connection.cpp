#include "cloud/azure/connection.h"

#include <azure/core/diagnostics/logger.hpp>
#include <azure/core/http/curl_transport.hpp>
#include <azure/identity/default_azure_credential.hpp>
#include <azure/storage/common/storage_exception.hpp>
#include <exception>
#include <memory>
#include <utility>

#include "cloud/azure/given_token.h"
#include "cloud/azure/transport.h"
#include "cloud/environment.h"
#include "cloud/replies.h"

namespace mlv::cloud::azure {
namespace {

// The SDK's own version is newer than OneLake and emulators may know, and nothing that is used here needs it.
constexpr const char* kServiceVersion = "2023-11-03";

/// Returns Azure's default credential chain. All containers share one, and so share its tokens.
std::shared_ptr<Azure::Identity::DefaultAzureCredential> DefaultCredentials() {
  static const auto chain = [] {
    // This uses the SDK's own transport, since the credentials in the chain set their own time limits on it.
    Azure::Core::Http::CurlTransportOptions transport;
    transport.CAInfo = CertificateFile();
    transport.ConnectionTimeout = kConnectLimit;
    transport.NoSignal = true;
    Azure::Core::Credentials::TokenCredentialOptions options;
    options.Transport.Transport = std::make_shared<Azure::Core::Http::CurlTransport>(transport);
    return std::make_shared<Azure::Identity::DefaultAzureCredential>(options);
  }();
  return chain;
}

struct ShortcutReply : std::exception {
  explicit ShortcutReply(bool found) : is_shortcut(found) {}
  bool is_shortcut;
};

/// Intercepts the reply to GetProperties and throws a ShortcutReply, since the SDK can parse only Blob API replies.
class ShortcutReader final : public Azure::Core::Http::Policies::HttpPolicy {
 public:
  std::unique_ptr<HttpPolicy> Clone() const override { return std::make_unique<ShortcutReader>(); }

  std::unique_ptr<Azure::Core::Http::RawResponse> Send(Azure::Core::Http::Request& request,
                                                       Azure::Core::Http::Policies::NextHttpPolicy next,
                                                       const Azure::Core::Context& context) const override {
    using Azure::Core::Http::HttpStatusCode;
    std::unique_ptr<Azure::Core::Http::RawResponse> response = next.Send(request, context);
    if (response->GetStatusCode() != HttpStatusCode::Ok && response->GetStatusCode() != HttpStatusCode::NotFound)
      return response;
    const auto mark = response->GetHeaders().find("x-ms-onelake-shortcut-path");
    throw ShortcutReply(mark != response->GetHeaders().end() && LowerCase(mark->second) == "true");
  }
};

// OneLake is known to mark a shortcut only in the replies of its DFS endpoint.
Account AtShortcutEndpoint(Account account) {
  const size_t at = account.endpoint.find(".blob.");
  if (at != std::string::npos && account.endpoint.ends_with(".fabric.microsoft.com"))
    account.endpoint.replace(at, 6, ".dfs.");
  return account;
}

Azure::Storage::Blobs::BlobContainerClient Connect(
    const Account& account, const std::string& container,
    std::unique_ptr<Azure::Core::Http::Policies::HttpPolicy> policy = nullptr) {
  using Azure::Storage::Blobs::BlobContainerClient;
  Azure::Core::Diagnostics::Logger::SetListener(nullptr);
  Azure::Storage::Blobs::BlobClientOptions options;
  options.ApiVersion = kServiceVersion;
  options.Retry.MaxRetries = 0;
  options.Transport.Transport = MakeTransport();
  if (policy) options.PerOperationPolicies.push_back(std::move(policy));
  const std::string url = account.endpoint + "/" + Azure::Core::Url::Encode(container);
  if (!account.key.empty()) {
    return BlobContainerClient(
        url, std::make_shared<Azure::Storage::StorageSharedKeyCredential>(account.name, account.key), options);
  }
  if (!account.signature.empty()) return BlobContainerClient(url + "?" + account.signature, options);
  static const auto given = FindGivenToken();
  return given ? BlobContainerClient(url, given, options) : BlobContainerClient(url, DefaultCredentials(), options);
}

Failure FailureOf(const Azure::Core::RequestFailedException& error) {
  Failure failure{.status = static_cast<int>(error.StatusCode), .code = error.ErrorCode};
  if (!error.RawResponse) return failure;
  const auto& headers = error.RawResponse->GetHeaders();
  if (const auto found = headers.find("retry-after"); found != headers.end()) failure.retry_after = found->second;
  return failure;
}

storage::Answer AnswerByCode(const Failure& failure) {
  using enum storage::Outcome;
  const std::string& code = failure.code;
  if (failure.status == kRangeNotSatisfiable || code == "DirectoryIsNotEmpty" || code == "DirectoryNotEmpty") return {};
  if (code == "BlobNotFound" || code == "PathNotFound") return AnswerWith(kMissing, "there is no such object", failure);
  if (code == "BlobAlreadyExists" || code == "PathAlreadyExists") {
    return AnswerWith(kConditionFailed, "the object exists", failure);
  }
  if (code == "ContainerNotFound" || code == "FilesystemNotFound") {
    return AnswerWith(kRefused, "the container does not exist", failure);
  }
  // A lease error has the same HTTP status as a failed condition.
  if (code.starts_with("Lease")) return AnswerWith(kRefused, "another program has leased the object", failure);
  return AnswerByStatus(failure);
}

}  // namespace

Connection::Connection(const Account& account, const std::string& container)
    : endpoint_(account.endpoint),
      container_(Connect(account, container)),
      shortcuts_(Connect(AtShortcutEndpoint(account), container, std::make_unique<ShortcutReader>())) {}

storage::Answer Connection::FindShortcut(const std::string& key, bool& is_shortcut) {
  return Send([&] {
    try {
      shortcuts_.GetBlobClient(key).GetProperties();
    } catch (const ShortcutReply& reply) {
      is_shortcut = reply.is_shortcut;
    }
    return storage::Answer{};
  });
}

storage::Answer Connection::Send(const std::function<storage::Answer()>& requests) {
  try {
    storage::Answer answer = requests();
    has_signed_in_ = true;
    return answer;
  } catch (const UntrustedCertificate&) {
    return UntrustedServer();
  } catch (const Azure::Core::Http::TransportException& error) {
    return NoAnswer(error.what());
  } catch (const Azure::Core::RequestFailedException& error) {
    return AnswerByCode(FailureOf(error));
  } catch (const TokenCommandFailure& error) {
    return {.outcome = has_signed_in_ ? storage::Outcome::kTryAgain : storage::Outcome::kRefused,
            .cause = error.what()};
  } catch (const Azure::Core::Credentials::AuthenticationException&) {
    // Credentials that gave a token once will probably do so again.
    if (has_signed_in_) return {.outcome = storage::Outcome::kTryAgain, .cause = "the token could not be renewed"};
    return {.outcome = storage::Outcome::kRefused,
            .cause =
                "no credentials were accepted: run `az login`, or set AZURE_CLIENT_ID, AZURE_TENANT_ID and "
                "AZURE_CLIENT_SECRET"};
  } catch (const std::exception& error) {
    return NoAnswer(error.what());
  }
}

}  // namespace mlv::cloud::azure
