#include "cloud/s3/connection.h"

#include <aws/core/Aws.h>
#include <aws/core/auth/AWSCredentialsProviderChain.h>
#include <aws/core/client/DefaultRetryStrategy.h>
#include <aws/core/config/EndpointResolver.h>

#include <chrono>

#include "cloud/environment.h"
#include "cloud/replies.h"

namespace mlv::cloud::s3 {
namespace {

// The SDK is never shut down, since other threads may use it until the process ends. It logs nothing by default.
void StartSdk() {
  static std::once_flag once;
  std::call_once(once, [] {
    Aws::SDKOptions options;
    options.httpOptions.compliantRfc3986Encoding = true;
    Aws::InitAPI(options);
  });
}

Aws::S3::S3ClientConfiguration Configure() {
  using std::chrono::milliseconds;
  StartSdk();
  // Outside AWS, asking the instance metadata service for the region costs seconds. A redirect will name the region.
  Aws::S3::S3ClientConfiguration configuration(Aws::Client::ClientConfigurationInitValues{.shouldDisableIMDS = true});
  configuration.retryStrategy = std::make_shared<Aws::Client::DefaultRetryStrategy>(0);
  configuration.followRedirects = Aws::Client::FollowRedirectsPolicy::NEVER;
  configuration.connectTimeoutMs = milliseconds(kConnectLimit).count();
  configuration.requestTimeoutMs = milliseconds(kStallLimit).count();
  configuration.maxConnections = 64;
  configuration.disableExpectHeader = true;
  configuration.allowSystemProxy = true;
  configuration.caFile = Variable("AWS_CA_BUNDLE").empty() ? CertificateFile() : CertificateFile("AWS_CA_BUNDLE");
  // Checksums in trailers are unknown to many other stores that speak S3.
  configuration.checksumConfig.requestChecksumCalculation = Aws::Client::RequestChecksumCalculation::WHEN_REQUIRED;
  configuration.checksumConfig.responseChecksumValidation = Aws::Client::ResponseChecksumValidation::WHEN_REQUIRED;

  const std::string endpoint = Aws::Config::EndpointResolver::EndpointSource("s3", Aws::Auth::GetConfigProfileName());
  if (!endpoint.empty()) {
    configuration.endpointOverride = CheckEndpoint(endpoint, "AWS_ENDPOINT_URL");
    configuration.useVirtualAddressing = false;
  }
  return configuration;
}

std::shared_ptr<Aws::Auth::AWSCredentialsProvider> DefaultCredentials(
    const Aws::S3::S3ClientConfiguration& configuration) {
  auto settings = configuration.ResolveCredentialProviderConfig();
  // A machine's role is still the last link of the chain.
  settings.imdsConfig.disableImds = LowerCase(Variable("AWS_EC2_METADATA_DISABLED")) == "true";
  return std::make_shared<Aws::Auth::DefaultAWSCredentialsProviderChain>(settings);
}

std::string HeaderOf(const Aws::S3::S3Error& error, const std::string& name) {
  const auto& headers = error.GetResponseHeaders();
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

storage::Answer AnswerByCode(const Failure& failure) {
  using enum storage::Outcome;
  const std::string& code = failure.code;
  if (code == "NoSuchKey" || code == "NoSuchUpload") return AnswerWith(kMissing, "there is no such object", failure);
  if (code == "NoSuchBucket") return AnswerWith(kRefused, "the bucket does not exist", failure);
  if (code == "ExpiredToken") return AnswerWith(kRefused, "the credentials have expired", failure);
  if (code == "ConditionalRequestConflict" || code == "OperationAborted") {
    return AnswerWith(kTryAgain, "another write to the object was under way", failure);
  }
  // The SDK has now set its clock by the reply.
  if (code == "RequestTimeTooSkewed") return AnswerWith(kTryAgain, "this machine's clock is wrong", failure);
  // A copy or the finish of an upload may fail after its status of 200 has been sent.
  if (code == "RequestTimeout" || code == "IncompleteBody" || failure.status < 300) {
    return AnswerWith(kTryAgain, "the request broke off", failure);
  }
  return AnswerByStatus(failure);
}

}  // namespace

Connection::Connection()
    : configuration_(Configure()),
      endpoint_(configuration_.endpointOverride.empty() ? "https://s3.amazonaws.com" : configuration_.endpointOverride),
      credentials_(DefaultCredentials(configuration_)) {
  Connect();
}

void Connection::Connect() { client_ = std::make_shared<Aws::S3::S3Client>(credentials_, nullptr, configuration_); }

std::shared_ptr<const Aws::S3::S3Client> Connection::client() const {
  const std::scoped_lock lock(mutex_);
  return client_;
}

bool Connection::FollowRedirect(const Aws::S3::S3Error& error, const Aws::S3::S3Client& used) {
  const int status = static_cast<int>(error.GetResponseCode());
  const std::string region = HeaderOf(error, "x-amz-bucket-region");
  if (region.empty() || (status != 301 && status != 307 && status != 400)) return false;
  const std::scoped_lock lock(mutex_);
  if (region != configuration_.region) {
    configuration_.region = region;
    Connect();
  }
  return client_.get() != &used;
}

storage::Answer Connection::Explain(const Aws::S3::S3Error& error) const {
  using enum storage::Outcome;
  if (error.GetErrorType() == Aws::S3::S3Errors::NETWORK_CONNECTION) {
    // libcurl's codes for a certificate that is not trusted, and for a file of them that it cannot use.
    const bool is_untrusted =
        error.GetMessage().starts_with("curlCode: 60,") || error.GetMessage().starts_with("curlCode: 77,");
    return is_untrusted ? UntrustedServer() : NoAnswer(error.GetMessage());
  }
  if (error.GetResponseCode() == Aws::Http::HttpResponseCode::REQUEST_NOT_MADE) {
    return {.outcome = error.ShouldRetry() ? kTryAgain : kRefused, .cause = AsCause(error.GetMessage())};
  }
  const Failure failure{.status = static_cast<int>(error.GetResponseCode()),
                        .code = error.GetExceptionName(),
                        .retry_after = HeaderOf(error, "retry-after")};
  if (failure.status == 403 && credentials_->GetAWSCredentials().IsEmpty()) {
    return AnswerWith(kRefused, "no credentials were found: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and its secret",
                      failure);
  }
  return AnswerByCode(failure);
}

}  // namespace mlv::cloud::s3
