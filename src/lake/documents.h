#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "delta/actions.h"
#include "lake/definition.h"

// The JSON that a lake stores; see docs/storage-format.md. Unless it returns an optional, a decoder throws
// kInvalidFile, naming `origin`, for a damaged document.
namespace mlv::lake {

std::string EncodeDefinition(const Definition& definition);
Definition DecodeDefinition(std::string_view text, std::string_view origin);

struct PlainView {
  Definition definition;
  std::string comment;
  delta::Properties properties;
};

std::string EncodePlainView(const PlainView& view);
PlainView DecodePlainView(std::string_view text, std::string_view origin);

/// These two convert a column's comment to and from the metadata of a Field.
std::string EncodeColumnComment(std::string_view comment);
std::optional<std::string> DecodeColumnComment(std::string_view metadata);

/// Throws kNewerFormat if `format` is above the newest that is known for such a document.
void RefuseNewerFormat(int64_t format, std::string_view origin, int64_t newest = kFormatVersion);

}  // namespace mlv::lake
