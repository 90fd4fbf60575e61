// Any text must either parse or raise a located Error, and a query cut out by its position must parse again, since
// that is how views are stored. Run it with tools/fuzz.sh.

#include <cstdlib>
#include <string_view>

#include "require.h"
#include "sql/lexer.h"
#include "sql/parser.h"

namespace {

void ParseAgain(std::string_view text, const mlv::ast::Statement& statement) {
  Require(statement.position.offset + statement.position.length <= text.size());
  const auto* view = std::get_if<mlv::ast::CreateLakeView>(&statement.node);
  const auto* query = view != nullptr ? &view->query : std::get_if<mlv::ast::QueryPtr>(&statement.node);
  // A streaming table has flows instead.
  if (query == nullptr || *query == nullptr) return;
  // Some forms of SHOW stand for a query of our own, which is not in the text.
  if (mlv::sql::Lexer(text, statement.position.offset).Next().Is("SHOW")) return;
  try {
    (view != nullptr ? mlv::sql::ParseViewQuery
                     : mlv::sql::ParseQuery)(text.substr((*query)->position.offset, (*query)->position.length));
  } catch (const mlv::Error&) {
    std::abort();
  }
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view text(data, size);
  mlv::sql::EndsStatement(text);
  try {
    mlv::sql::Script script(text);
    while (const auto statement = script.Next()) ParseAgain(text, *statement);
  } catch (const mlv::Error& error) {
    Require(error.details().location.has_value() && !error.Describe().empty());
  }
  return 0;
}
