#include "plan/coercion.h"
#include "plan/functions/families.h"

namespace mlv::plan {
namespace {

ExpressionPtr WidenBitOperands(CallSite& call) {
  if (call.arguments.size() == 2) CoerceForArithmetic(call.arguments[0], call.arguments[1], call.settings);
  return nullptr;
}

constexpr std::string_view kTwoBitSets = "left integral, right integral -> $0";
constexpr std::string_view kShiftOfInt = "number int, bits int -> int";
constexpr std::string_view kShiftOfLong = "number bigint, bits int -> bigint";
constexpr std::initializer_list<FunctionForm> kShiftLeft = {{kShiftOfInt, "@shift_left"},
                                                            {kShiftOfLong, "@shift_left"}};
constexpr std::initializer_list<FunctionForm> kShiftRight = {{kShiftOfInt, "@shift_right"},
                                                             {kShiftOfLong, "@shift_right"}};
constexpr std::initializer_list<FunctionForm> kShiftRightUnsigned = {{kShiftOfInt, "@shift_right_unsigned"},
                                                                     {kShiftOfLong, "@shift_right_unsigned"}};

constexpr FunctionSpec kBitwiseFunctions[] = {
    {.name = "&",
     .summary = "The bits that are set in both.",
     .forms = {{kTwoBitSets, "{0} & {1}"}},
     .prepare = WidenBitOperands,
     .display = kInfix},
    {.name = "|",
     .summary = "The bits that are set in either.",
     .forms = {{kTwoBitSets, "{0} | {1}"}},
     .prepare = WidenBitOperands,
     .display = kInfix},
    {.name = "^",
     .summary = "The bits that are set in exactly one.",
     .forms = {{kTwoBitSets, "xor({0}, {1})"}},
     .prepare = WidenBitOperands,
     .display = kInfix},
    {.name = "~",
     .summary = "The number with every bit flipped.",
     .forms = {{"number integral -> $0", "~({0})"}},
     .display = "~{0}",
     .spark = "(~{0})"},
    {.name = "shiftleft", .summary = "The number moved left by so many bits, modulo its width.", .forms = kShiftLeft},
    {.name = "shiftright", .summary = "As `shiftleft`, to the right and keeping the sign.", .forms = kShiftRight},
    {.name = "shiftrightunsigned", .summary = "As `shiftright`, filling with zeros.", .forms = kShiftRightUnsigned},
    {.name = "<<", .summary = "The same as `shiftleft`.", .forms = kShiftLeft, .display = kInfix},
    {.name = ">>", .summary = "The same as `shiftright`.", .forms = kShiftRight, .display = kInfix},
    {.name = ">>>", .summary = "The same as `shiftrightunsigned`.", .forms = kShiftRightUnsigned, .display = kInfix},
    {.name = "bit_count",
     .summary = "The number of bits that are set, in the number as a BIGINT.",
     .forms = {{"number integral -> int", "bit_count(CAST({0} AS BIGINT))"}, {"flag boolean -> int", "{0}"}}},
    {.name = "bit_get",
     .aliases = "getbit",
     .summary = "The bit at a position, from 0 for the lowest.",
     .forms = {{"number integral, position int -> tinyint", "@bit_get"}}},
};

}  // namespace

FunctionTable BitwiseFunctions() { return kBitwiseFunctions; }

}  // namespace mlv::plan
