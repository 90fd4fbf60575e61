#include "base/cancellation.h"

#include <utility>

#include "base/error_code.h"

namespace mlv {
namespace {

thread_local const std::stop_token* current_token = nullptr;

}  // namespace

const std::stop_token& CurrentCancellation() {
  static const std::stop_token kNever;
  return current_token != nullptr ? *current_token : kNever;
}

void ThrowIfCancelled() {
  if (current_token != nullptr && current_token->stop_requested()) throw Error(ErrorCode::kCancelled, "cancelled");
}

CancellationScope::CancellationScope(std::stop_token token)
    : token_(std::move(token)), outer_(std::exchange(current_token, &token_)) {}

CancellationScope::~CancellationScope() { current_token = outer_; }

}  // namespace mlv
