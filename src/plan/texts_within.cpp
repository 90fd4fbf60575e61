#include "plan/texts_within.h"

#include <algorithm>

#include "plan/functions/resolve.h"
#include "plan/transform.h"

namespace mlv::plan {
namespace {

bool HasWantedText(const DataType& type, const DataType& guide, const TextVisit& texts) {
  if (!type.IsNested()) return type.Is(TypeId::kString) && texts.is_wanted(guide);
  return std::ranges::mismatch(type.fields(), guide.fields(), [&](const Field& field, const Field& guiding) {
           return !HasWantedText(field.type, guiding.type, texts);
         }).in1 != type.fields().end();
}

}  // namespace

ExpressionPtr ReplaceTextsWithin(const ExpressionPtr& value, const DataType& guide, const TextVisit& texts) {
  if (!HasWantedText(value->type, guide, texts)) return value;
  if (!guide.IsNested()) return texts.visit(value, guide);
  const Schema& fields = value->type.fields();
  if (guide.Is(TypeId::kStruct)) {
    const ExpressionPtr replaced = MakeStruct(fields, [&](size_t index) {
      return ReplaceTextsWithin(MakeFieldAccess(value, index), guide.fields()[index].type, texts);
    });
    return MakeIf(MakeCall("isnull", {value}), MakeNull(value->type), replaced);
  }
  ExpressionPtr result = value;
  const auto replace_parts = [&](std::string_view function, size_t index) {
    const DataType& inner = guide.fields()[index].type;
    if (!HasWantedText(fields[index].type, inner, texts)) return;
    result = CallWithLambda(function, result, index,
                            [&](const ExpressionPtr& part) { return ReplaceTextsWithin(part, inner, texts); });
  };
  replace_parts(guide.Is(TypeId::kArray) ? "transform" : "transform_keys", 0);
  if (guide.Is(TypeId::kMap)) replace_parts("transform_values", 1);
  return result;
}

ExpressionPtr AllTextsWithin(const ExpressionPtr& value, const DataType& guide, const TextVisit& texts) {
  Expressions tests;
  if (!guide.IsNested() && HasWantedText(value->type, guide, texts)) tests.push_back(texts.visit(value, guide));
  for (size_t index = 0; index < guide.fields().size(); ++index) {
    const DataType& inner = guide.fields()[index].type;
    if (!HasWantedText(value->type.fields()[index].type, inner, texts)) continue;
    const auto test = [&](const ExpressionPtr& part) { return AllTextsWithin(part, inner, texts); };
    if (guide.Is(TypeId::kStruct)) {
      tests.push_back(test(MakeFieldAccess(value, index)));
      continue;
    }
    const char* parts_of_map = index == 0 ? "map_keys" : "map_values";
    tests.push_back(
        CallWithLambda("forall", guide.Is(TypeId::kMap) ? MakeCall(parts_of_map, {value}) : value, 0, test));
  }
  return MakeCall("or", {MakeCall("isnull", {value}), MakeConjunction(std::move(tests))});
}

}  // namespace mlv::plan
