// People store these hashes as keys, so each must equal Spark's bit for bit.
#include <openssl/evp.h>
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstring>

#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

static_assert(std::endian::native == std::endian::little, "numbers are hashed as their bytes in memory");

/// Hashes bytes, with the hash of all that came before as the seed.
using HashStep = uint64_t (*)(std::string_view bytes, uint64_t seed);

uint64_t XxHashStep(std::string_view bytes, uint64_t seed) { return XXH64(bytes.data(), bytes.size(), seed); }

/// Unlike the standard Murmur3, Spark mixes in each of the last bytes as a whole signed word.
uint64_t Murmur3Step(std::string_view bytes, uint64_t seed) {
  auto hash = static_cast<uint32_t>(seed);
  const auto mix = [&](uint32_t word) {
    hash = (std::rotl(hash ^ (std::rotl(word * 0xCC9E2D51U, 15) * 0x1B873593U), 13) * 5) + 0xE6546B64U;
  };
  size_t done = 0;
  for (uint32_t word = 0; done + sizeof word <= bytes.size(); done += sizeof word) {
    std::memcpy(&word, &bytes[done], sizeof word);
    mix(word);
  }
  for (const char byte : bytes.substr(done)) mix(static_cast<uint32_t>(int32_t{static_cast<signed char>(byte)}));
  hash ^= static_cast<uint32_t>(bytes.size());
  hash = (hash ^ (hash >> 16U)) * 0x85EBCA6BU;
  hash = (hash ^ (hash >> 13U)) * 0xC2B2AE35U;
  return hash ^ (hash >> 16U);
}

class ValueHasher {
 public:
  explicit ValueHasher(HashStep step) : step_(step) {}

  int64_t hash() const { return static_cast<int64_t>(hash_); }

  void AddArgument(const Arguments& arguments, size_t index) {
    const DataType& type = arguments.type(index);
    if (arguments.IsNull(index)) return;
    if (type.Is(TypeId::kString)) {
      AddBytes(arguments.Text(index));
    } else if (type.IsIntegral() || type.IsDatetime()) {
      AddInteger(arguments.Integer(index), type);
    } else {
      Add(arguments.Get(index), type);
    }
  }

 private:
  void Add(const Value& value, const DataType& type) {
    if (value.is_null()) return;
    if (type.IsNested()) {
      for (size_t index = 0; index < value.items().size(); ++index) {
        Add(value.items()[index], type.Is(TypeId::kArray) ? type.element() : type.fields()[index].type);
      }
    } else if (type.Is(TypeId::kString) || type.Is(TypeId::kBinary)) {
      AddBytes(value.text());
    } else if (type.Is(TypeId::kBoolean)) {
      AddNumber(value.boolean() ? 1 : 0);
    } else if (type.IsFloating()) {
      // Adding zero turns -0.0 into 0.0.
      const double number = std::isnan(value.floating()) ? NAN : value.floating() + 0.0;
      type.Is(TypeId::kFloat) ? AddNumber(static_cast<float>(number)) : AddNumber(number);
    } else if (type.Is(TypeId::kDecimal)) {
      type.precision() <= 18 ? AddNumber(static_cast<int64_t>(value.unscaled())) : AddBigInteger(value.unscaled());
    } else {
      AddInteger(value.integer(), type);
    }
  }

  void AddInteger(int64_t number, const DataType& type) {
    const bool is_long = type.Is(TypeId::kLong) || type.IsTimestamp() || type.Is(TypeId::kDayTimeInterval);
    is_long ? AddNumber(number) : AddNumber(static_cast<int32_t>(number));
  }

  /// As Java's BigInteger.toByteArray: the fewest bytes that keep the sign, the highest first.
  void AddBigInteger(Int128 number) {
    std::string bytes(1, static_cast<char>(number));
    while (number != static_cast<int8_t>(number)) {
      number >>= 8;
      bytes.insert(bytes.begin(), static_cast<char>(number));
    }
    AddBytes(bytes);
  }

  template <typename Number>
  void AddNumber(Number number) {
    AddBytes({reinterpret_cast<const char*>(&number), sizeof number});
  }

  void AddBytes(std::string_view bytes) { hash_ = step_(bytes, hash_); }

  HashStep step_;
  uint64_t hash_ = 42;
};

template <HashStep Step>
int64_t HashArguments(const Arguments& arguments) {
  ValueHasher hasher(Step);
  for (size_t index = 0; index < arguments.size(); ++index) hasher.AddArgument(arguments, index);
  return hasher.hash();
}

const EVP_MD* FindSha2(int64_t bits) {
  // Fetching an algorithm costs more than a short digest, so it is done once.
  // An array is not destroyed at exit, so a leak checker still sees who holds them.
  using Algorithm = std::pair<int64_t, const EVP_MD*>;
  static const std::array<Algorithm, 4> kAlgorithms{{{224, EVP_MD_fetch(nullptr, "SHA224", nullptr)},
                                                     {256, EVP_MD_fetch(nullptr, "SHA256", nullptr)},
                                                     {384, EVP_MD_fetch(nullptr, "SHA384", nullptr)},
                                                     {512, EVP_MD_fetch(nullptr, "SHA512", nullptr)}}};
  const auto* found = std::ranges::find(kAlgorithms, bits == 0 ? 256 : bits, &Algorithm::first);
  if (found == kAlgorithms.end()) return nullptr;
  if (found->second == nullptr) ThrowInternal("OpenSSL has no SHA-2");
  return found->second;
}

std::optional<std::string> Sha2Digest(const Arguments& arguments) {
  const EVP_MD* algorithm = FindSha2(arguments.Integer(1));
  if (algorithm == nullptr) return std::nullopt;
  const std::string_view bytes = arguments.Text(0);
  std::array<unsigned char, EVP_MAX_MD_SIZE> digest{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), &size, algorithm, nullptr) != 1)
    ThrowInternal("SHA-2 failed");
  constexpr std::string_view kDigits = "0123456789abcdef";
  std::string text(2 * size, '0');
  for (size_t index = 0; index < size; ++index) {
    text[2 * index] = kDigits[digest[index] / 16];
    text[(2 * index) + 1] = kDigits[digest[index] % 16];
  }
  return text;
}

int64_t Crc32Checksum(const Arguments& arguments) {
  static constexpr auto kRemainders = [] {
    std::array<uint32_t, 256> remainders{};
    for (uint32_t byte = 0; byte < remainders.size(); ++byte) {
      uint32_t rest = byte;
      for (int bit = 0; bit < 8; ++bit) rest = (rest >> 1U) ^ ((rest & 1U) * 0xEDB88320U);
      remainders[byte] = rest;
    }
    return remainders;
  }();
  uint32_t checksum = UINT32_MAX;
  for (const char byte : arguments.Text(0))
    checksum = kRemainders[static_cast<uint8_t>(checksum ^ byte)] ^ (checksum >> 8U);
  return ~checksum;
}

constexpr Kernel kHashKernels[] = {
    {"murmur3", Lenient<HashArguments<Murmur3Step>>, Raises::kNever},
    {"xxhash64", Lenient<HashArguments<XxHashStep>>, Raises::kNever},
    {"sha2", Strict<Sha2Digest>, Raises::kNever},
    {"crc32", Strict<Crc32Checksum>, Raises::kNever},
};

}  // namespace

KernelTable HashKernels() { return kHashKernels; }

}  // namespace mlv::kernels
