#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unicode/unistr.h>

#include <map>

#include "base/text.h"
#include "exchange/export.h"
#include "lake/documents.h"

namespace mlv::exchange {
namespace {

/// Escapes Jinja's delimiters, since dbt renders the strings of its YAML as templates.
std::string WithoutJinja(std::string_view text) {
  std::string result;
  for (size_t index = 0; index < text.size(); ++index) {
    const std::string_view pair = text.substr(index, 2);
    result += pair == "{{" || pair == "{%" || pair == "{#" ? "{{ '{' }}" : text.substr(index, 1);
  }
  return result;
}

/// Writes a double-quoted YAML string, the only kind that can hold every character.
std::string YamlText(std::string_view text) {
  const icu::UnicodeString characters = icu::UnicodeString::fromUTF8(WithoutJinja(text));
  std::string quoted = "\"";
  for (int32_t index = 0; index < characters.length(); index = characters.moveIndex32(index, 1)) {
    const UChar32 code = characters.char32At(index);
    if (code == '"' || code == '\\') quoted += '\\';
    if (code < ' ' || (code >= 0x7F && code <= 0x9F) || code == 0x2028 || code == 0x2029 || (code | 1) == 0xFFFF) {
      quoted += code == '\n' ? "\\n" : fmt::format("\\u{:04X}", code);
    } else {
      AppendUtf8(quoted, code);
    }
  }
  return quoted + "\"";
}

bool NeedsQuotes(const std::string& name) { return QuoteIfNeeded(name) != name; }

std::string YamlOfConfig(const delta::Properties& properties) {
  std::string yaml;
  if (const auto tags = properties.find(lake::kTagsProperty); tags != properties.end()) {
    std::vector<std::string> items;
    for (const std::string_view tag : Split(tags->second, ',')) {
      if (!Trim(tag).empty()) items.push_back(YamlText(Trim(tag)));
    }
    yaml += fmt::format("          tags: [{}]\n", fmt::join(items, ", "));
  }
  if (const auto owner = properties.find(lake::kOwnerProperty); owner != properties.end())
    yaml += fmt::format("          meta: {{owner: {}}}\n", YamlText(owner->second));
  return yaml.empty() ? "" : "        config:\n" + yaml;
}

std::string YamlOfTable(const lake::Object& view) {
  std::string yaml = fmt::format("      - name: {}\n", YamlText(view.name.name));
  if (NeedsQuotes(view.name.schema) || NeedsQuotes(view.name.name))
    yaml += "        quoting: {schema: true, identifier: true}\n";
  if (!view.comment.empty()) yaml += fmt::format("        description: {}\n", YamlText(view.comment));
  yaml += YamlOfConfig(view.properties) + "        columns:\n";
  for (const Field& column : view.RequireSnapshot()->schema()) {
    yaml += fmt::format("          - name: {}\n            data_type: {}\n", YamlText(column.name),
                        YamlText(column.type.ToString()));
    if (NeedsQuotes(column.name)) yaml += "            quote: true\n";
    if (const auto comment = lake::DecodeColumnComment(column.metadata))
      yaml += fmt::format("            description: {}\n", YamlText(*comment));
  }
  return yaml;
}

}  // namespace

std::string DbtSourcesOfProject(const project::Project& project, project::Draft& draft) {
  std::map<std::string, std::string> tables_by_schema;
  for (const auto& [name, declaration] : project.declarations) {
    if (declaration.kind == lake::ObjectKind::kMaterializedView)
      tables_by_schema[name.schema] += YamlOfTable(*draft.Get(name));
  }
  std::string yaml = fmt::format("# {}. The next export replaces any change here.\nversion: 2\nsources:{}\n",
                                 kExportMark, tables_by_schema.empty() ? " []" : "");
  for (const auto& [schema, tables] : tables_by_schema)
    yaml += fmt::format("  - name: {}\n    tables:\n{}", YamlText(schema), tables);
  return yaml;
}

}  // namespace mlv::exchange
