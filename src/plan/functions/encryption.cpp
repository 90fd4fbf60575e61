#include "base/text.h"
#include "plan/constant.h"
#include "plan/functions/families.h"
#include "plan/functions/resolve.h"

namespace mlv::plan {
namespace {

/// Uses the deterministic variant for ECB, or if an initialisation vector is given. Otherwise each value draws one.
ExpressionPtr PreferRepeatableEncryption(CallSite& call) {
  const std::optional<Value> mode = EvaluateConstant(call.arguments[2]);
  const std::optional<Value> vector = EvaluateConstant(call.arguments[4]);
  const bool is_repeatable = (mode && !mode->is_null() && EqualsIgnoreCase(mode->text(), "ECB")) ||
                             (vector && !vector->is_null() && !vector->text().empty());
  return is_repeatable ? MakeCall("aes_encrypt_repeatably", call.arguments) : nullptr;
}

constexpr std::string_view kEncryption =
    "input binary, key binary, mode string = 'GCM', padding string = 'DEFAULT', iv binary = '', aad binary = '' -> "
    "binary";
constexpr std::string_view kDecryption =
    "input binary, key binary, mode string = 'GCM', padding string = 'DEFAULT', aad binary = '' -> binary";

constexpr FunctionSpec kEncryptionFunctions[] = {
    {.name = "aes_encrypt",
     .summary =
         "The input encrypted with a key of 16, 24 or 32 bytes, in the mode 'GCM', 'CBC' or 'ECB'. The first two "
         "give another result each time, unless `iv` is given.",
     .forms = {{.signature = kEncryption, .duckdb = "@aes_encrypt", .refine = PreferRepeatableEncryption}},
     .volatility = Volatility::kRandom},
    {.name = "aes_encrypt_repeatably",
     .forms = {{kEncryption, "@aes_encrypt_repeatably"}},
     .spark = "aes_encrypt({*})"},
    {.name = "aes_decrypt", .summary = "The opposite of `aes_encrypt`.", .forms = {{kDecryption, "@aes_decrypt"}}},
    {.name = "try_aes_decrypt",
     .summary = "As `aes_decrypt`, but NULL if it fails.",
     .forms = {{kDecryption, "@try_aes_decrypt"}}},
};

}  // namespace

FunctionTable EncryptionFunctions() { return kEncryptionFunctions; }

}  // namespace mlv::plan
