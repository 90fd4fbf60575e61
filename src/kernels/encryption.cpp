#include <fmt/format.h>
#include <openssl/evp.h>
#include <openssl/rand.h>

#include <memory>

#include "base/error_code.h"
#include "base/text.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

// As in Spark, the result is the initialization vector, the ciphertext and then, for GCM, the tag.

constexpr size_t kTagBytes = 16;

/// Throws kInvalidParameter. The message must not quote an argument, which may be a key.
[[noreturn]] void ThrowBadCipher(const std::string& fault) {
  throw ErrorWithoutValues(ErrorCode::kInvalidParameter, fault);
}

const unsigned char* UnsignedBytes(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}
unsigned char* WritableBytes(std::string& bytes) { return reinterpret_cast<unsigned char*>(bytes.data()); }

class AesCipher {
 public:
  /// Reads the key, mode and padding from arguments 1 to 3, and GCM's additional authenticated data from the last.
  explicit AesCipher(const Arguments& arguments)
      : key_(arguments.Text(1)), mode_(ToUpper(arguments.Text(2))), signed_data_(arguments.Text(arguments.size() - 1)) {
    if (key_.size() != 16 && key_.size() != 24 && key_.size() != 32)
      ThrowBadCipher(fmt::format("a key for AES has 16, 24 or 32 bytes, not {}", key_.size()));
    const std::string padding = ToUpper(arguments.Text(3));
    if ((!is_gcm() && mode_ != "CBC" && mode_ != "ECB") ||
        (padding != "DEFAULT" && padding != (is_gcm() ? "NONE" : "PKCS")))
      throw Error(ErrorCode::kUnsupported, "AES takes the mode GCM with the padding NONE, or CBC or ECB with PKCS");
    if (!signed_data_.empty() && !is_gcm()) ThrowBadCipher("only the mode GCM of AES takes authenticated data");
    cipher_ = EVP_get_cipherbyname(ToLower(fmt::format("aes-{}-{}", key_.size() * 8, mode_)).c_str());
  }

  std::string Encrypt(std::string_view input, std::string vector) const {
    if (vector.empty()) {
      vector.resize(vector_bytes());
      if (RAND_bytes(WritableBytes(vector), static_cast<int>(vector.size())) != 1)
        ThrowInternal("there are no random bytes");
    }
    if (vector.size() != vector_bytes())
      ThrowBadCipher(
          fmt::format("the initialization vector for {} has {} bytes, not {}", mode_, vector_bytes(), vector.size()));
    std::string tag(is_gcm() ? kTagBytes : 0, '\0');
    const std::string output = Run(input, vector, tag, true).value();
    return vector + output + tag;
  }

  std::string Decrypt(std::string_view input) const {
    const size_t tag_bytes = is_gcm() ? kTagBytes : 0;
    if (input.size() >= vector_bytes() + tag_bytes) {
      std::string tag(input.substr(input.size() - tag_bytes));
      const std::string_view body = input.substr(vector_bytes(), input.size() - vector_bytes() - tag_bytes);
      if (auto output = Run(body, input.substr(0, vector_bytes()), tag, false)) return *std::move(output);
    }
    ThrowBadCipher("a value cannot be decrypted, since it is damaged or the key or the mode is wrong");
  }

 private:
  bool is_gcm() const { return mode_ == "GCM"; }
  size_t vector_bytes() const { return static_cast<size_t>(EVP_CIPHER_get_iv_length(cipher_)); }

  /// Encrypting fills in the tag, and decrypting checks it.
  std::optional<std::string> Run(std::string_view input, std::string_view vector, std::string& tag,
                                 bool encrypts) const {
    const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> owner(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
    EVP_CIPHER_CTX* context = owner.get();
    const auto update = [&](unsigned char* to, int& count, std::string_view from) {
      return from.empty() ||
             EVP_CipherUpdate(context, to, &count, UnsignedBytes(from), static_cast<int>(from.size())) == 1;
    };
    const auto pass_tag = [&](int request) {
      return tag.empty() || EVP_CIPHER_CTX_ctrl(context, request, kTagBytes, tag.data()) == 1;
    };
    std::string output(input.size() + EVP_MAX_BLOCK_LENGTH, '\0');
    int written = 0;
    int rest = 0;
    const bool succeeded = EVP_CipherInit_ex(context, cipher_, nullptr, UnsignedBytes(key_), UnsignedBytes(vector),
                                             encrypts ? 1 : 0) == 1 &&
                           update(nullptr, rest, signed_data_) && update(WritableBytes(output), written, input) &&
                           (encrypts || pass_tag(EVP_CTRL_GCM_SET_TAG)) &&
                           EVP_CipherFinal_ex(context, WritableBytes(output) + written, &rest) == 1 &&
                           (!encrypts || pass_tag(EVP_CTRL_GCM_GET_TAG));
    return succeeded ? std::optional(output.substr(0, written + rest)) : std::nullopt;
  }

  std::string_view key_;
  std::string mode_;
  std::string_view signed_data_;
  const EVP_CIPHER* cipher_ = nullptr;
};

std::string EncryptWithAes(const Arguments& arguments) {
  return AesCipher(arguments).Encrypt(arguments.Text(0), std::string(arguments.Text(4)));
}

std::optional<std::string> DecryptWithAes(const Arguments& arguments) try {
  return AesCipher(arguments).Decrypt(arguments.Text(0));
} catch (const Error&) {
  if (arguments.call().mode != CastMode::kTry) throw;
  return std::nullopt;
}

constexpr Kernel kEncryptionKernels[] = {
    {.name = "aes_encrypt", .make = Strict<EncryptWithAes>, .is_volatile = true},
    {"aes_encrypt_repeatably", Strict<EncryptWithAes>},
    {"aes_decrypt", Strict<DecryptWithAes>},
    {"try_aes_decrypt", Strict<DecryptWithAes>},
};

}  // namespace

KernelTable EncryptionKernels() { return kEncryptionKernels; }

}  // namespace mlv::kernels
