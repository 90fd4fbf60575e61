#include "base/variant.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <map>

#include "base/error_code.h"
#include "base/text.h"
#include "base/uuid.h"
#include "base/value_text.h"

namespace mlv {
namespace {

/// The basic type of a value, which is in the two lowest bits of its first byte.
enum VariantForm : uint8_t { kPrimitiveForm, kShortStringForm, kObjectForm, kArrayForm };

/// The type of a primitive value, which is in the upper six bits of its first byte.
enum VariantCode : uint8_t {
  kNullCode,
  kTrueCode,
  kFalseCode,
  kInt8Code,
  kInt16Code,
  kInt32Code,
  kInt64Code,
  kDoubleCode,
  kDecimal4Code,
  kDecimal8Code,
  kDecimal16Code,
  kDateCode,
  kTimestampCode,
  kTimestampNtzCode,
  kFloatCode,
  kBinaryCode,
  kStringCode,
};
constexpr uint8_t kUuidCode = 20;

constexpr size_t kLongestShortString = 63;
constexpr size_t kMostItemsOfSmallContainer = 255;

[[noreturn]] void ThrowDamagedVariant() { throw Error(ErrorCode::kMalformedRecord, "a VARIANT value is damaged"); }

std::string_view BytesAt(std::string_view bytes, size_t offset, size_t count) {
  if (offset > bytes.size() || count > bytes.size() - offset) ThrowDamagedVariant();
  return bytes.substr(offset, count);
}

/// Reads a signed little-endian integer of `width` bytes.
Int128 SignedAt(std::string_view bytes, size_t offset, size_t width) {
  bytes = BytesAt(bytes, offset, width);
  UInt128 number = static_cast<int8_t>(bytes.back()) < 0 ? ~UInt128{0} : 0;
  for (size_t index = width; index-- > 0;) number = (number << 8U) | static_cast<uint8_t>(bytes[index]);
  return static_cast<Int128>(number);
}

size_t SizeAt(std::string_view bytes, size_t offset, size_t width) {
  return static_cast<size_t>(SignedAt(bytes, offset, width)) & ((size_t{1} << (8 * width)) - 1);
}

void AppendLittleEndian(std::string& bytes, Int128 number, size_t width) {
  for (size_t index = 0; index < width; ++index)
    bytes += static_cast<char>(static_cast<UInt128>(number) >> (8 * index));
}

size_t WidthOfSize(size_t size) { return std::max<size_t>(1, (std::bit_width(size) + 7) / 8); }

int DigitsOfUnscaled(Int128 unscaled) { return static_cast<int>(FormatDecimal(Absolute(unscaled), 0).size()); }

/// As in Spark, a decimal loses the zeros at its end, and has the narrowest type that holds it.
VariantTree DecimalTree(Int128 unscaled, int scale) {
  for (; scale > 0 && unscaled % 10 == 0; --scale) unscaled /= 10;
  const int precision = std::max(DigitsOfUnscaled(unscaled), scale);
  if (precision > DataType::kMaxPrecision) ThrowDamagedVariant();
  return {.type = DataType::Decimal(precision, scale), .value = Value::Decimal(unscaled)};
}

VariantTree StringTree(std::string_view text) { return {.type = TypeId::kString, .value = Value(ToValidUtf8(text))}; }

VariantTree PrimitiveTree(std::string_view value) {
  const auto code = static_cast<unsigned>(SizeAt(value, 0, 1) >> 2U);
  const auto integer = [&](TypeId type, size_t width) {
    return VariantTree{.type = type, .value = Value(static_cast<int64_t>(SignedAt(value, 1, width)))};
  };
  if (code >= kInt8Code && code <= kInt64Code) return integer(TypeId::kLong, 1U << (code - kInt8Code));
  if (code >= kDecimal4Code && code <= kDecimal16Code)
    return DecimalTree(SignedAt(value, 2, 4U << (code - kDecimal4Code)), static_cast<int>(SizeAt(value, 1, 1)));
  switch (code) {
    case kNullCode:
      return {};
    case kTrueCode:
    case kFalseCode:
      return {.type = TypeId::kBoolean, .value = Value(code == kTrueCode)};
    case kDoubleCode:
      return {.type = TypeId::kDouble,
              .value = Value(std::bit_cast<double>(static_cast<int64_t>(SignedAt(value, 1, 8))))};
    case kFloatCode:
      return {.type = TypeId::kFloat,
              .value = Value(double{std::bit_cast<float>(static_cast<int32_t>(SignedAt(value, 1, 4)))})};
    case kDateCode:
      return integer(TypeId::kDate, 4);
    case kTimestampCode:
      return integer(TypeId::kTimestamp, 8);
    case kTimestampNtzCode:
      return integer(TypeId::kTimestampNtz, 8);
    case kBinaryCode:
      return {.type = TypeId::kBinary, .value = Value(std::string(BytesAt(value, 5, SizeAt(value, 1, 4))))};
    case kStringCode:
      return StringTree(BytesAt(value, 5, SizeAt(value, 1, 4)));
    case kUuidCode:
      return StringTree(FormatUuid(BytesAt(value, 1, 16)));
    default:
      ThrowUnsupported(fmt::format("a VARIANT value of the primitive type {}", code));
  }
}

std::string EncodePrimitive(unsigned code, Int128 number = 0, size_t width = 0) {
  std::string bytes(1, static_cast<char>(code << 2U));
  AppendLittleEndian(bytes, number, width);
  return bytes;
}

std::string EncodeVariantInteger(int64_t number) {
  unsigned step = 0;
  while (!FitsIntegral(number, static_cast<TypeId>(static_cast<unsigned>(TypeId::kByte) + step))) ++step;
  return EncodePrimitive(kInt8Code + step, number, 1U << step);
}

std::string EncodeVariantDecimal(Int128 unscaled, int scale) {
  const int digits = std::max(DigitsOfUnscaled(unscaled), scale);
  const unsigned step = static_cast<unsigned>(digits > 9) + static_cast<unsigned>(digits > 18);
  std::string bytes = EncodePrimitive(kDecimal4Code + step, scale, 1);
  AppendLittleEndian(bytes, unscaled, 4U << step);
  return bytes;
}

std::string EncodeScalar(const Value& value, const DataType& type) {
  if (type.IsIntegral()) return EncodeVariantInteger(value.integer());
  switch (type.id()) {
    case TypeId::kBoolean:
      return EncodePrimitive(value.boolean() ? kTrueCode : kFalseCode);
    case TypeId::kDecimal:
      return EncodeVariantDecimal(value.unscaled(), type.scale());
    case TypeId::kFloat:
      return EncodePrimitive(kFloatCode, std::bit_cast<int32_t>(static_cast<float>(value.floating())), 4);
    case TypeId::kDouble:
      return EncodePrimitive(kDoubleCode, std::bit_cast<int64_t>(value.floating()), 8);
    case TypeId::kDate:
      return EncodePrimitive(kDateCode, value.integer(), 4);
    case TypeId::kTimestamp:
      return EncodePrimitive(kTimestampCode, value.integer(), 8);
    case TypeId::kTimestampNtz:
      return EncodePrimitive(kTimestampNtzCode, value.integer(), 8);
    case TypeId::kBinary:
      return EncodePrimitive(kBinaryCode, std::ssize(value.text()), 4) + value.text();
    case TypeId::kString:
      if (value.text().size() > kLongestShortString)
        return EncodePrimitive(kStringCode, std::ssize(value.text()), 4) + value.text();
      return static_cast<char>((value.text().size() << 2U) | kShortStringForm) + value.text();
    default:
      return EncodePrimitive(kNullCode);
  }
}

class VariantEncoder {
 public:
  std::string Encode(const VariantTree& tree) {
    const std::string value = EncodeValue(tree);
    const size_t width = WidthOfSize(std::max(key_bytes_.size(), key_ends_.size()));
    // The lowest bits are the encoding's version.
    std::string metadata(1, static_cast<char>(((width - 1) << 6U) | 1U));
    AppendLittleEndian(metadata, key_ends_.size(), width);
    AppendLittleEndian(metadata, 0, width);
    for (const size_t end : key_ends_) AppendLittleEndian(metadata, end, width);
    return fmt::format("{:0{}x}{}{}{}", metadata.size() + key_bytes_.size(), kDigitsOfMetadataLength, metadata,
                       key_bytes_, value);
  }

 private:
  size_t NumberOf(std::string_view key) {
    const auto [entry, is_new] = numbers_.try_emplace(key, key_ends_.size());
    if (is_new) key_ends_.push_back(key_bytes_.append(key).size());
    return entry->second;
  }

  std::string EncodeValue(const VariantTree& tree) {
    if (!tree.type.IsNested()) return EncodeScalar(tree.value, tree.type);
    const bool is_object = tree.type.Is(TypeId::kStruct);
    std::vector<const VariantTree*> items;
    items.reserve(tree.items.size());
    for (const VariantTree& item : tree.items) items.push_back(&item);
    // Keys are sorted, because readers find them by binary search.
    if (is_object) std::ranges::sort(items, {}, &VariantTree::key);
    std::vector<size_t> keys;
    std::vector<size_t> offsets{0};
    std::string data;
    for (const VariantTree* item : items) {
      if (is_object) keys.push_back(NumberOf(item->key));
      offsets.push_back(data.append(EncodeValue(*item)).size());
    }
    const size_t large = items.size() > kMostItemsOfSmallContainer ? 1 : 0;
    const size_t key_width = WidthOfSize(key_ends_.size());
    const size_t offset_width = WidthOfSize(data.size());
    const size_t kind = is_object ? (large << 6U) | ((key_width - 1) << 4U) | kObjectForm : (large << 4U) | kArrayForm;
    std::string bytes(1, static_cast<char>(kind | ((offset_width - 1) << 2U)));
    AppendLittleEndian(bytes, items.size(), 1 + (3 * large));
    for (const size_t key : keys) AppendLittleEndian(bytes, key, key_width);
    for (const size_t offset : offsets) AppendLittleEndian(bytes, offset, offset_width);
    return bytes + data;
  }

  std::map<std::string_view, size_t> numbers_;
  std::string key_bytes_;
  std::vector<size_t> key_ends_;
};

VariantForm FormOf(std::string_view value) { return static_cast<VariantForm>(SizeAt(value, 0, 1) & 3U); }

}  // namespace

/// Where the parts of an object or an array are.
struct VariantView::Container {
  explicit Container(std::string_view value) : bytes(value) {
    const size_t header = SizeAt(value, 0, 1) >> 2U;
    const bool is_object = FormOf(value) == kObjectForm;
    const size_t count_width = ((header >> (is_object ? 4U : 2U)) & 1U) != 0 ? 4 : 1;
    count = SizeAt(value, 1, count_width);
    key_width = is_object ? ((header >> 2U) & 3U) + 1 : 0;
    offset_width = (header & 3U) + 1;
    keys = 1 + count_width;
    offsets = keys + (count * key_width);
    data = offsets + ((count + 1) * offset_width);
  }

  size_t KeyNumber(size_t index) const { return SizeAt(bytes, keys + (index * key_width), key_width); }

  std::string_view Item(size_t index) const {
    const size_t start = data + SizeAt(bytes, offsets + (index * offset_width), offset_width);
    return BytesAt(bytes, start, bytes.size() - start);
  }

  std::string_view bytes;
  size_t count = 0;
  size_t key_width = 0;
  size_t offset_width = 0;
  size_t keys = 0;
  size_t offsets = 0;
  size_t data = 0;
};

std::string EncodeVariant(const VariantTree& tree) { return VariantEncoder().Encode(tree); }

VariantView::VariantView(std::string_view encoded) {
  const std::string_view digits = BytesAt(encoded, 0, kDigitsOfMetadataLength);
  size_t length = 0;
  std::from_chars(digits.begin(), digits.end(), length, 16);
  metadata_ = BytesAt(encoded, digits.size(), length);
  value_ = encoded.substr(digits.size() + length);
}

bool VariantView::is_null() const { return SizeAt(value_, 0, 1) == 0; }

std::string_view VariantView::KeyNumbered(size_t number) const {
  const size_t width = (SizeAt(metadata_, 0, 1) >> 6U) + 1;
  const size_t count = SizeAt(metadata_, 1, width);
  if (number >= count) ThrowDamagedVariant();
  const size_t start = SizeAt(metadata_, 1 + ((number + 1) * width), width);
  const size_t end = SizeAt(metadata_, 1 + ((number + 2) * width), width);
  return BytesAt(metadata_, 1 + ((count + 2) * width) + start, end - start);
}

std::optional<VariantView> VariantView::FindKey(std::string_view key) const {
  if (FormOf(value_) != kObjectForm) return std::nullopt;
  const Container object(value_);
  // Writers differ in how they sort keys beyond ASCII, so a binary search could miss one.
  for (size_t index = 0; index < object.count; ++index) {
    if (KeyNumbered(object.KeyNumber(index)) == key) return VariantView(metadata_, object.Item(index));
  }
  return std::nullopt;
}

std::optional<VariantView> VariantView::FindElement(size_t index) const {
  if (FormOf(value_) != kArrayForm) return std::nullopt;
  const Container array(value_);
  return index < array.count ? std::optional(VariantView(metadata_, array.Item(index))) : std::nullopt;
}

VariantTree VariantView::ToTree(int depth) const {
  constexpr int kDeepest = 1000;
  const VariantForm form = FormOf(value_);
  if (form == kPrimitiveForm) return PrimitiveTree(value_);
  if (form == kShortStringForm) return StringTree(BytesAt(value_, 1, SizeAt(value_, 0, 1) >> 2U));
  if (depth > kDeepest) ThrowDamagedVariant();
  const Container container(value_);
  VariantTree tree{.type = form == kObjectForm ? TypeId::kStruct : TypeId::kArray};
  for (size_t index = 0; index < container.count; ++index) {
    VariantTree& item = tree.items.emplace_back(VariantView(metadata_, container.Item(index)).ToTree(depth + 1));
    if (form == kObjectForm) item.key = ToValidUtf8(KeyNumbered(container.KeyNumber(index)));
  }
  return tree;
}

DataType WithVariantsAsStructs(const DataType& type) {
  if (type.Is(TypeId::kVariant)) return DataType::Struct({{"value", TypeId::kBinary}, {"metadata", TypeId::kBinary}});
  if (!type.Contains(TypeId::kVariant)) return type;
  Schema fields = type.fields();
  for (Field& field : fields) field.type = WithVariantsAsStructs(field.type);
  return type.WithFields(std::move(fields));
}

}  // namespace mlv
