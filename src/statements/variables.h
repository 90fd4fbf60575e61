#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

// As in Spark, `${name}` stands for the value of a setting, also within quotes. The value is put in as it is, before
// the statement is parsed. `$${` stands for `${`.
namespace mlv::statements {

struct SessionState;

struct Substitution {
  Position position;
  std::string value;
};

/// The substitutions in a part of a script, in order. Comments have none. Throws kUnknownVariable for a name that was
/// not set.
std::vector<Substitution> FindSubstitutions(std::string_view script, Position part, const SessionState& session);

/// Text that stays as it is when its variables are filled in.
std::string EscapeVariables(std::string text);

/// A script up to the end of one statement, in which that statement's variables are filled in.
class FilledScript {
 public:
  FilledScript(std::string_view script, Position statement, const SessionState& session)
      : FilledScript(script.substr(0, statement.offset + statement.length),
                     FindSubstitutions(script, statement, session)) {}
  FilledScript(std::string_view written, std::vector<Substitution> substitutions);

  std::string_view text() const { return substitutions_.empty() ? written_ : filled_; }
  /// The place in the script of a position in text(). Within a value, it is that of its variable.
  Position AsWritten(Position position) const;

 private:
  std::vector<Substitution> substitutions_;
  std::string_view written_;
  std::string filled_;
};

}  // namespace mlv::statements
