#include "exchange/notebook/excerpt.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "base/append.h"

namespace mlv::exchange {

Excerpt::Excerpt(std::string name, std::string text)
    : source_(std::make_shared<const Source>(std::move(name), text)), text_(std::move(text)), origins_(text_.size()) {
  std::iota(origins_.begin(), origins_.end(), size_t{0});
}

Excerpt Excerpt::Part(size_t offset, size_t length) const {
  Excerpt part;
  part.source_ = source_;
  part.start_ = OriginOf(offset);
  part.text_ = text_.substr(offset, length);
  const auto first = origins_.begin() + static_cast<ptrdiff_t>(offset);
  part.origins_.assign(first, first + std::ssize(part.text_));
  return part;
}

void Excerpt::Append(const Excerpt& more) {
  text_ += more.text_;
  mlv::Append(origins_, more.origins_);
}

void Excerpt::AppendFor(std::string_view text, const Excerpt& from, size_t offset) {
  text_ += text;
  origins_.resize(text_.size(), from.OriginOf(offset));
}

size_t Excerpt::OriginOf(size_t offset) const {
  if (offset < origins_.size()) return origins_[offset];
  return origins_.empty() ? start_ : origins_.back() + 1;
}

std::string Excerpt::PlaceOf(size_t offset) const {
  const std::string_view before = std::string_view(source_->text).substr(0, OriginOf(offset));
  return fmt::format("{}, line {}", name(), std::ranges::count(before, '\n') + 1);
}

Error Excerpt::Locate(const Error& error) const {
  ErrorDetails details = error.details();
  Error here({.position = details.position});
  here.Locate(text_);
  const std::optional<Location>& own = here.details().location;
  // The error may have no position, or one in the text of a stored view.
  if (!own || (details.location && details.location->source_line != own->source_line)) {
    details.message = fmt::format("{}: {}", PlaceOf(), details.message);
    return Error(std::move(details));
  }
  const auto [offset, length] = *details.position;
  const size_t start = OriginOf(offset);
  details.position = {start, length == 0 ? 0 : OriginOf(offset + length - 1) + 1 - start};
  details.location.reset();
  Error located(std::move(details));
  located.Locate(source_->text, name());
  return located;
}

}  // namespace mlv::exchange
