#include "lake/hashes.h"

#include <fmt/format.h>
#include <xxhash.h>

#include "base/json.h"
#include "delta/paths.h"
#include "lake/definition.h"
#include "storage/remote/url.h"

namespace mlv::lake {
namespace {

// A column's comment changes no row.
std::string WithoutComment(const std::string& metadata) {
  if (metadata.find("\"comment\"") == std::string::npos) return metadata;
  Json json = Json::parse(metadata, nullptr, false);
  if (!json.is_object()) return metadata;
  json.erase("comment");
  return json.empty() ? "" : Dump(json);
}

void SpellFields(const Schema& fields, std::string& text) {
  for (const Field& field : fields) {
    // The length of a CHAR changes the values that are read, and that of a VARCHAR does not.
    text +=
        fmt::format("{}:{} {} {}(", field.name.size(), field.name,
                    field.type.WithPlainText(TextKind::kVarchar).ToDeclaredString(), WithoutComment(field.metadata));
    SpellFields(field.type.fields(), text);
    text += ')';
  }
}

/// Adds up a hash for each live file, which covers the text from `describe` and the file's deletion vector.
std::string SumOverFiles(const delta::Snapshot& snapshot, std::string (*describe)(const delta::AddFile&)) {
  uint64_t sum = 0;
  for (const delta::AddFile& file : snapshot.files()) {
    std::string identity = describe(file);
    if (const auto& vector = file.deletion_vector) {
      identity += fmt::format("\n{}@{}", vector->path_or_inline, vector->offset.value_or(0));
    }
    sum += XXH3_64bits(identity.data(), identity.size());
  }
  return fmt::format("{:016x}", sum);
}

}  // namespace

std::string HashText(std::string_view text) { return fmt::format("{:016x}", XXH3_64bits(text.data(), text.size())); }

std::string HashSchema(const Schema& schema) {
  std::string text;
  SpellFields(schema, text);
  return HashText(text);
}

std::string HashDefinition(const delta::Snapshot& view) {
  return HashText(view.Property(kDefinitionProperty).value_or(""));
}

std::string HashFiles(const delta::Snapshot& snapshot) {
  return SumOverFiles(snapshot, [](const delta::AddFile& file) { return file.path; });
}

std::string HashVersion(const delta::Snapshot& snapshot) {
  // Some writers number their files, so a path alone may come again in another history.
  const auto describe = [](const delta::AddFile& file) {
    return fmt::format("{}\n{} {}", storage::DecodePercents(file.path), file.size, file.modification_time);
  };
  return HashText(HashSchema(snapshot.schema()) + SumOverFiles(snapshot, describe));
}

}  // namespace mlv::lake
