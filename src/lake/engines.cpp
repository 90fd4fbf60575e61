#include "lake/engines.h"

#include <fmt/format.h>

#include "base/environment.h"
#include "base/error_code.h"
#include "base/text.h"
#include "lake/definition.h"

namespace mlv::lake {
namespace {

EngineKind EngineNamed(std::string_view name, std::string_view setting, ErrorCode code) {
  if (EqualsIgnoreCase(name, "embedded")) return EngineKind::kEmbedded;
  if (EqualsIgnoreCase(name, "spark")) return EngineKind::kSpark;
  throw Error(code, fmt::format("{} must be 'embedded' or 'spark', not {}", setting, QuoteString(name)));
}

}  // namespace

EngineKind DefaultEngine() {
  return EngineNamed(FromEnvironment(kEngineVariable).value_or("embedded"), kEngineVariable, ErrorCode::kUsage);
}

EngineKind EngineOf(const delta::Properties& view) {
  const auto property = view.find(kEngineProperty);
  return property == view.end() ? DefaultEngine()
                                : EngineNamed(property->second, kEngineProperty, ErrorCode::kInvalidProperty);
}

}  // namespace mlv::lake
