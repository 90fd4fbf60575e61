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

/// Finds the substitutions in a part of a script, in order, skipping comments. Throws kUnknownVariable for a name that
/// was not set.
std::vector<Substitution> FindSubstitutions(std::string_view script, Position part, const SessionState& session);

/// Escapes each `${`, so that substitution gives the original text back.
std::string EscapeVariables(std::string text);

/// A script up to the end of one statement, in which that statement's variables are filled in.
class SubstitutedScript {
 public:
  SubstitutedScript(std::string_view script, Position statement, const SessionState& session)
      : SubstitutedScript(script.substr(0, statement.offset + statement.length),
                          FindSubstitutions(script, statement, session)) {}
  SubstitutedScript(std::string_view written, std::vector<Substitution> substitutions);

  std::string_view text() const { return substitutions_.empty() ? written_ : filled_; }
  /// Maps a position in text() back to the script as written. A position within a value maps to its variable.
  Position AsWritten(Position position) const;

 private:
  std::vector<Substitution> substitutions_;
  std::string_view written_;
  std::string filled_;
};

}  // namespace mlv::statements
