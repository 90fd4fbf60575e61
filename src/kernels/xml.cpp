#include <fmt/format.h>

#include <pugixml.hpp>
#include <sstream>

#include "base/error_code.h"
#include "base/text.h"
#include "base/value_text.h"
#include "kernels/characters.h"
#include "kernels/java_regex.h"
#include "kernels/last_read.h"
#include "kernels/map_builder.h"
#include "kernels/record_format.h"
#include "kernels/rows.h"
#include "kernels/tables.h"

namespace mlv::kernels {
namespace {

// pugixml expands no entity of a document's own, and fetches nothing.

/// How the fields of a struct are named after attributes and text.
struct XmlNaming {
  explicit XmlNaming(const RecordFormat& options)
      : attribute_prefix(options.Option("attributeprefix").value_or("_")),
        value_tag(options.Option("valuetag").value_or("_VALUE")) {}

  std::string attribute_prefix;
  std::string value_tag;
};

bool LoadXml(pugi::xml_document& document, std::string_view text, unsigned options) {
  return static_cast<bool>(document.load_buffer(text.data(), text.size(), options, pugi::encoding_utf8));
}

std::string OwnTextOf(pugi::xml_node element) {
  std::string text;
  for (const pugi::xml_node child : element) {
    if (child.type() != pugi::node_element) text += child.value();
  }
  return text;
}

bool HasChildElements(pugi::xml_node element) {
  return !element.find_child([](pugi::xml_node child) { return child.type() == pugi::node_element; }).empty();
}

class XmlToValue {
 public:
  explicit XmlToValue(const KernelCall& call) : type_(call.result) {}

  Value operator()(const Arguments& arguments) {
    if (!options_) {
      RecordFormat::Options options = RecordFormat::OptionsAt(arguments, 2);
      options.try_emplace("dateformat", "yyyy-MM-dd");
      naming_.emplace(options_.emplace(std::move(options), arguments.call().zone, PatternUse::kParse));
    }
    pugi::xml_document document;
    fits_ = LoadXml(document, arguments.Text(0), pugi::parse_default);
    Value record = ReadStruct(document.document_element(), type_);
    if (!fits_) options_->ReportMalformed(arguments.Text(0), type_);
    return record;
  }

 private:
  Value ReadText(std::string_view text, const DataType& type) {
    text = Trim(text);
    if (text == options_->Option("nullvalue") || (text.empty() && !type.Is(TypeId::kString))) return {};
    if (type.Is(TypeId::kBoolean) && (text == "0" || text == "1")) return Value(text == "1");
    std::optional<Value> value = options_->Read(text, type);
    if (!value && type.IsFloating()) {
      // Spark then tries Java's NumberFormat, which skips commas and ignores what follows the number.
      std::string number(text.substr(0, text.find_first_not_of("0123456789,.", text.starts_with('-') ? 1 : 0)));
      std::erase(number, ',');
      value = ParseValue(number, type);
    }
    fits_ = fits_ && value;
    return std::move(value).value_or(Value());
  }

  Value ReadElement(pugi::xml_node element, const DataType& type) {
    if (type.Is(TypeId::kStruct)) return ReadStruct(element, type);
    if (type.Is(TypeId::kMap)) return ReadMap(element, type);
    if (!HasChildElements(element)) return ReadText(OwnTextOf(element), type);
    std::ostringstream inner;
    for (const pugi::xml_node child : element)
      child.print(inner, "", pugi::format_raw | pugi::format_no_empty_element_tags);
    return ReadText(inner.str(), type);
  }

  Value ReadMap(pugi::xml_node element, const DataType& type) {
    Value::Items entries;
    for (const pugi::xml_attribute attribute : element.attributes())
      entries.emplace_back(
          Value::Items{Value(naming_->attribute_prefix + attribute.name()), ReadText(attribute.value(), type.value())});
    for (const pugi::xml_node child : element) {
      if (child.type() == pugi::node_element)
        entries.emplace_back(Value::Items{Value(child.name()), ReadElement(child, type.value())});
    }
    return entries.empty() ? Value() : BuildMap(std::move(entries), TypeId::kString);
  }

  /// Reads the attributes and the children in order, up to the first that does not fit. Names match in any letter case,
  /// and an element that is repeated makes an array.
  Value ReadStruct(pugi::xml_node element, const DataType& type) {
    const Schema& fields = type.fields();
    std::vector<Value::Items> found(fields.size());
    const auto add = [&](std::string_view name, const auto& read) {
      const std::optional<size_t> index = FindField(fields, name);
      if (!index || !fits_) return;
      const DataType& field = fields[*index].type;
      Value value = read(field.Is(TypeId::kArray) ? field.element() : field);
      if (fits_) found[*index].push_back(std::move(value));
    };
    for (const pugi::xml_attribute attribute : element.attributes())
      add(naming_->attribute_prefix + attribute.name(),
          [&](const DataType& to) { return ReadText(attribute.value(), to); });
    // Text and CDATA sections that follow each other are one value.
    std::string text;
    const auto add_text = [&] {
      if (!Trim(text).empty()) add(naming_->value_tag, [&](const DataType& to) { return ReadText(text, to); });
      text.clear();
    };
    for (const pugi::xml_node child : element) {
      text += child.value();
      if (child.type() != pugi::node_element) continue;
      add_text();
      add(child.name(), [&](const DataType& to) { return ReadElement(child, to); });
    }
    add_text();
    Value::Items items(fields.size());
    for (size_t index = 0; index < fields.size(); ++index) {
      if (found[index].empty()) continue;
      items[index] = fields[index].type.Is(TypeId::kArray) ? Value(std::move(found[index])) : found[index].back();
    }
    return Value(std::move(items));
  }

  const DataType& type_;
  std::optional<RecordFormat> options_;
  std::optional<XmlNaming> naming_;
  bool fits_ = true;
};

class ValueToXml {
 public:
  explicit ValueToXml(const KernelCall& call) : type_(call.arguments[0]) {}

  std::string operator()(const Arguments& arguments) {
    if (!options_)
      naming_.emplace(
          options_.emplace(RecordFormat::OptionsAt(arguments, 1), arguments.call().zone, PatternUse::kFormat));
    pugi::xml_document document;
    WriteField(document, options_->Option("rowtag").value_or("ROW"), arguments.Get(0), type_);
    std::ostringstream text;
    document.print(text, "    ", pugi::format_indent, pugi::encoding_utf8);
    // Java's writer has no space before the end of an empty tag. Within a text, pugixml has escaped the bracket.
    std::string xml(Trim(text.str()));
    for (size_t at = xml.find(" />"); at != std::string::npos; at = xml.find(" />", at)) xml.erase(at, 1);
    // Java's writer escapes > only where it would end a CDATA section.
    for (size_t at = xml.find("&gt;"); at != std::string::npos; at = xml.find("&gt;", at + 1)) {
      if (!std::string_view(xml).substr(0, at).ends_with("]]")) xml.replace(at, std::size("&gt;") - 1, ">");
    }
    return xml;
  }

 private:
  void WriteField(pugi::xml_node parent, const std::string& name, const Value& value, const DataType& type) const {
    if (value.is_null()) return;
    if (type.Is(TypeId::kArray)) {
      for (const Value& item : value.items()) WriteField(parent, name, item, type.element());
    } else if (type.IsNested()) {
      WriteItems(parent.append_child(name.c_str()), value.items(), type);
    } else if (name == naming_->value_tag) {
      parent.append_child(pugi::node_pcdata).set_value(options_->Write(value, type).c_str());
    } else if (name.starts_with(naming_->attribute_prefix)) {
      parent.append_attribute(name.substr(naming_->attribute_prefix.size()).c_str())
          .set_value(options_->Write(value, type).c_str());
    } else {
      parent.append_child(name.c_str()).text().set(options_->Write(value, type).c_str());
    }
  }

  void WriteItems(pugi::xml_node element, const Value::Items& items, const DataType& type) const {
    for (size_t index = 0; index < items.size(); ++index) {
      if (type.Is(TypeId::kMap)) {
        WriteField(element, items[index].items()[0].text(), items[index].items()[1], type.value());
      } else {
        WriteField(element, type.fields()[index].name, items[index], type.fields()[index].type);
      }
    }
  }

  const DataType& type_;
  std::optional<RecordFormat> options_;
  std::optional<XmlNaming> naming_;
};

pugi::xpath_query CompileXpath(std::string_view path) try {
  return pugi::xpath_query(std::string(path).c_str());
} catch (const pugi::xpath_exception& fault) {
  throw Error(ErrorCode::kInvalidParameter, fmt::format("{} is not an XPath: {}", QuoteString(path), fault.what()));
}

/// Spark's XPath knows no namespaces, and finds `n:a` by the name `a`. So this removes the prefixes from a document's
/// names, except those that the path spells out or could see through `name()`.
void RemovePrefixes(const pugi::xml_document& document, std::string_view path) {
  if (JavaRegex::Search(R"((?<!-)name\s*\()", path).Find()) return;
  for (const pugi::xpath_node& found :
       document.select_nodes("//*[contains(name(), ':')] | //@*[contains(name(), ':')]")) {
    const std::string name = found.attribute().empty() ? found.node().name() : found.attribute().name();
    const size_t start = name.find(':') + 1;
    if (path.find(name.substr(0, start)) != std::string_view::npos) continue;
    found.attribute().empty() ? found.node().set_name(&name[start]) : found.attribute().set_name(&name[start]);
  }
}

/// Evaluates an XPath. The kernel's result type says whether a boolean, string, number or list of nodes is wanted.
class XpathFinder {
 public:
  explicit XpathFinder(const KernelCall& call) : type_(call.result) {}

  Value operator()(const Arguments& arguments) {
    if (arguments.Text(0).empty() || arguments.Text(1).empty()) return {};
    const pugi::xpath_query& query = query_(arguments.Text(1));
    pugi::xml_document document;
    if (!LoadXml(document, arguments.Text(0), pugi::parse_default | pugi::parse_ws_pcdata | pugi::parse_comments))
      throw Error(ErrorCode::kMalformedRecord, QuoteString(FirstCharacters(arguments.Text(0), 200)) + " is not XML");
    RemovePrefixes(document, arguments.Text(1));
    if (type_.Is(TypeId::kBoolean)) return Value(query.evaluate_boolean(document));
    if (type_.Is(TypeId::kString)) return Value(ToValidUtf8(query.evaluate_string(document)));
    if (type_.Is(TypeId::kArray)) return ValuesOfNodes(query, document);
    return CastValue(Value(query.evaluate_number(document)), {TypeId::kDouble, type_});
  }

 private:
  static Value ValuesOfNodes(const pugi::xpath_query& query, const pugi::xml_document& document) {
    if (query.return_type() != pugi::xpath_type_node_set)
      throw Error(ErrorCode::kInvalidParameter, "the path of `xpath` must choose nodes");
    pugi::xpath_node_set nodes = query.evaluate_node_set(document);
    nodes.sort();
    Value::Items values;
    for (const pugi::xpath_node& found : nodes) {
      // An element has no value of its own.
      if (found.node().type() == pugi::node_element) {
        values.emplace_back();
      } else {
        values.emplace_back(ToValidUtf8(found.attribute().empty() ? found.node().value() : found.attribute().value()));
      }
    }
    return Value(std::move(values));
  }

  const DataType& type_;
  LastRead<CompileXpath> query_;
};

constexpr Kernel kXmlKernels[] = {
    {"from_xml", StrictObject<XmlToValue>},
    {"to_xml", StrictObject<ValueToXml>},
    {"xpath", StrictObject<XpathFinder>},
};

}  // namespace

KernelTable XmlKernels() { return kXmlKernels; }

}  // namespace mlv::kernels
