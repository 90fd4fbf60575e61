#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "base/error_code.h"
#include "base/text.h"
#include "exchange/import.h"
#include "exchange/notebook/python_declarations.h"
#include "exchange/notebook/steps.h"
#include "exchange/sql_text.h"
#include "lake/lake.h"
#include "lake/ledger_tables.h"
#include "project/config.h"
#include "sql/parser.h"
#include "statements/execute.h"
#include "statements/variables.h"

namespace mlv::exchange {
namespace {

/// An output that turns the notes and warnings of a SET statement into warnings of the import.
class SettingWarnings final : public statements::Output {
 public:
  SettingWarnings(Import& import, std::string place) : import_(import), place_(std::move(place)) {}

  void BeginResult(const Schema& /*schema*/, TimeZone /*zone*/) override {}
  void AddRow(const Row& /*row*/) override {}
  void EndResult() override {}
  void Note(std::string_view text) override { Warn(text); }
  void Warn(std::string_view text) override { import_.Warn(fmt::format("{}: {}", place_, text)); }

 private:
  Import& import_;
  std::string place_;
};

/// Returns the start of a statement as one line for a message. It stops before any string or parenthesis.
std::string OpeningOf(std::span<const sql::Token> tokens) {
  constexpr size_t kLongest = 60;
  std::string text;
  size_t end = 0;
  for (const sql::Token& token : tokens) {
    if (token.Is(";")) break;
    if (text.size() > kLongest || token.kind == sql::TokenKind::kString || token.Is("(")) return text + " ...";
    if (!text.empty() && token.offset > end) text += ' ';
    text += token.text;
    end = token.end();
  }
  return text;
}

bool CreatesStoredView(std::span<const sql::Token> tokens) {
  if (tokens.empty() || !tokens[0].Is("CREATE")) return false;
  const auto kind = std::ranges::find_if(
      tokens, [](const sql::Token& token) { return !token.IsAny({"CREATE", "OR", "REPLACE", "REFRESH"}); });
  return kind != tokens.end() && kind->IsAny({"MATERIALIZED", "VIEW"});
}

/// Returns the file's stem, or the folder's stem for a notebook in Fabric's Git format.
std::string TitleOfNotebook(const std::filesystem::path& file) {
  return (file.stem() == "notebook-content" ? std::filesystem::absolute(file).parent_path() : file).stem().string();
}

/// Simulates the statements of one notebook, to find the objects that they would leave in an empty lake.
class NotebookImporter {
 public:
  NotebookImporter(Import& import, std::string lakehouse)
      : import_(import), lakehouse_(std::move(lakehouse)), lake_({.location = import.folder().string()}) {}

  /// Reads the SQL of one step. Returns false if a USE or SET failed, which leaves the meaning of later statements
  /// unknown.
  bool Read(const Excerpt& sql) {
    return std::ranges::all_of(sql::SplitStatements(sql.text()),
                               [&](Position part) { return ReadPart(sql.Part(part.offset, part.length)); });
  }

  void Finish(const std::string& origin) {
    for (const auto& [name, place] : drops_)
      import_.Warn(fmt::format("{}: passed over the DROP of {}, which no CREATE follows", place, name.ToString()));
    for (const auto& [name, declared] : declared_) schemas_.erase(name.schema);
    for (const auto& [schema, place] : schemas_)
      import_.Warn(fmt::format("{}: passed over CREATE SCHEMA {}, in which nothing is declared", place, schema));
    if (declared_.empty()) return;
    if (!lakehouse_.empty()) import_.NoteLakehouse(lakehouse_, origin);
    const bool keeps_names = lakehouse_.empty() || import_.OfferLakehouse(lakehouse_);
    for (const auto& [name, declared] : declared_) {
      const std::string rest = keeps_names ? declared.rest : WithoutLakehouse(declared.rest, lakehouse_);
      import_.AddDeclaration(name, declared.session,
                             declared.comments + HeadSql("CREATE", declared.kind, name) + rest + ";", declared.place);
    }
  }

 private:
  struct Declared {
    lake::ObjectKind kind;
    statements::SessionState session;
    std::string comments;
    /// The statement's text after the name.
    std::string rest;
    std::string place;
  };

  Excerpt WithValues(const Excerpt& sql) const {
    Excerpt filled = sql.Part(0, 0);
    size_t done = 0;
    for (const auto& [variable, value] : statements::FindSubstitutions(sql.text(), {0, sql.text().size()}, session_)) {
      filled.Append(sql.Part(done, variable.offset - done));
      filled.AppendFor(value, sql, variable.offset);
      done = variable.offset + variable.length;
    }
    filled.Append(sql.Part(done));
    return filled;
  }

  bool ReadPart(const Excerpt& written) {
    Excerpt filled = written;
    sql_ = &filled;
    start_ = 0;
    try {
      filled = WithValues(written);
    } catch (const Error& error) {
      return Recover(error, error.code() != ErrorCode::kUnknownVariable);
    }
    sql::Script script(filled.text());
    for (; start_ < filled.text().size(); start_ = script.offset()) {
      try {
        const std::optional<ast::Statement> statement = script.Next();
        if (!statement) break;
        statement_ = &*statement;
        statements::At(statement->position,
                       [&] { std::visit([this](const auto& node) { Take(node); }, statement->node); });
      } catch (const Error& error) {
        // A quote that is never closed hides the statements after it.
        const bool is_stuck = script.offset() == start_;
        if (!Recover(error, is_stuck)) return false;
        if (is_stuck) break;
      }
    }
    return true;
  }

  void Take(const ast::CreateLakeView& view) {
    Declare(lake::ObjectKind::kMaterializedView, {view.name, view.or_replace, view.if_not_exists});
  }

  void Take(const ast::CreateView& view) {
    if (view.temporary) {
      PassOver("a project has no temporary views");
    } else {
      Declare(lake::ObjectKind::kPlainView, {view.name, view.or_replace, view.if_not_exists});
    }
  }

  void Take(const ast::CreateTable& table) {
    if (table.query) {
      PassOver("a project declares only the columns of a table");
    } else {
      Declare(lake::ObjectKind::kTable, {table.name, table.or_replace, table.if_not_exists});
    }
  }

  void Take(const ast::CreateTask& task) { Declare(lake::ObjectKind::kTask, task.name); }
  void Take(const ast::CreateSchema& schema) { schemas_.try_emplace(SchemaOf(schema.name.parts), Place()); }
  void Take(const ast::Set& setting) { Run(setting); }
  void Take(const ast::Reset& setting) { Run(setting); }

  void Take(const ast::CreateSchedule& /*schedule*/) {
    PassOver(fmt::format("a project has its schedules in {}", project::kConfigFile));
  }

  void Take(const ast::Use& use) {
    const std::string schema = SchemaOf(use.schema.parts);
    const bool is_known = schemas_.contains(schema) || std::ranges::any_of(declared_, [&](const auto& entry) {
                            return entry.first.schema == schema;
                          });
    const bool names_lakehouse = use.schema.parts.size() == 1 && EqualsIgnoreCase(schema, lakehouse_) && !is_known;
    if (names_lakehouse)
      import_.Warn(fmt::format("{}: took {} for the lakehouse, and not for a schema", Place(), Quote(schema)));
    session_.schema = names_lakehouse ? lake::kDefaultSchema : schema;
  }

  void Take(const ast::Drop& drop) {
    const lake::ObjectName name = NameOf(drop.name, session_.schema);
    if (!Forget(name, "drops")) drops_.try_emplace(name, Place());
  }

  void Take(const ast::DropSchema& drop) {
    const std::string schema = SchemaOf(drop.name.parts);
    PassOver();
    for (const auto& [name, declared] : std::map(declared_)) {
      if (name.schema == schema) Forget(name, "drops");
    }
  }

  void Take(const ast::Rename& rename) {
    const lake::ObjectName name = NameOf(rename.name, session_.schema);
    const lake::ObjectName new_name = NameOf(rename.new_name, name.schema);
    if (!declared_.contains(name)) {
      PassOver();
      return;
    }
    declared_.insert_or_assign(new_name, declared_.extract(name).mapped());
    drops_.erase(new_name);
  }

  void Take(const auto& /*other*/) { PassOver(); }

  void Run(const auto& statement) {
    lake::Catalog catalog(lake_);
    SettingWarnings output(import_, Place());
    statements::Context context(session_, sql_->text(), output, catalog);
    statements::Execute(context, statement);
  }

  void Declare(lake::ObjectKind kind, const ast::NewName& written) {
    const std::vector<std::string>& parts = written.name.parts;
    if (lakehouse_.empty() && parts.size() > 2) lakehouse_ = parts[parts.size() - 3];
    const lake::ObjectName name = NameOf(written.name, session_.schema);
    lake::RefuseLedger(name);
    if (declared_.contains(name) && !written.or_replace) {
      const std::string reason = fmt::format("{} was created at {}", name.ToString(), declared_.at(name).place);
      if (!written.if_not_exists) throw Error(ErrorCode::kTableExists, reason);
      PassOver(reason);
      return;
    }
    Forget(name, "replaces");
    drops_.erase(name);
    const std::string_view comments = Trim(std::string_view(sql_->text()).substr(start_, Offset() - start_));
    // The space keeps a final backslash from continuing the comment into the statement.
    const std::string before =
        comments.empty() ? "" : fmt::format("{}{}\n", comments, comments.ends_with('\\') ? " " : "");
    declared_[name] = {.kind = kind,
                       .session = session_,
                       .comments = before,
                       .rest = TextAfterName(sql_->text(), *statement_, written.name),
                       .place = Place()};
  }

  bool Forget(const lake::ObjectName& name, std::string_view verb) {
    const auto earlier = declared_.extract(name);
    if (earlier.empty()) return false;
    import_.Warn(fmt::format("{}: passed over this definition of {}, since {} {} it", earlier.mapped().place,
                             name.ToString(), Place(), verb));
    return true;
  }

  std::string SchemaOf(std::span<const std::string> parts) const {
    if (parts.size() > 1 && !lakehouse_.empty() && !EqualsIgnoreCase(parts[parts.size() - 2], lakehouse_)) {
      throw Error({.code = ErrorCode::kLakeNotFound,
                   .message = fmt::format("{} is another lakehouse than the notebook's, {}",
                                          Quote(parts[parts.size() - 2]), Quote(lakehouse_)),
                   .hint = "A project has one lake. Leave the lakehouse out of the name to have it there."});
    }
    return lake::FoldNamePart(parts.back());
  }

  lake::ObjectName NameOf(const ast::QualifiedName& name, const std::string& default_schema) const {
    const std::span parts(name.parts);
    return statements::At(name.position, [&] {
      return lake::ObjectName{.schema = parts.size() == 1 ? default_schema : SchemaOf(parts.first(parts.size() - 1)),
                              .name = lake::FoldNamePart(parts.back())};
    });
  }

  size_t Offset() const { return statement_->position.offset; }
  std::string Place() const { return sql_->PlaceOf(Offset()); }

  void PassOver(const std::string& reason = {}) {
    const std::string_view text = std::string_view(sql_->text()).substr(Offset(), statement_->position.length);
    WarnOfOmission(Offset(), TokensOf(text), reason);
  }

  void WarnOfOmission(size_t offset, std::span<const sql::Token> tokens, const std::string& reason) {
    import_.Warn(fmt::format("{}: passed over {}{}{}", sql_->PlaceOf(offset), OpeningOf(tokens),
                             reason.empty() ? "" : ": ", reason));
  }

  bool Recover(const Error& error, bool is_stuck) {
    std::vector<sql::Token> tokens = TokensOf(std::string_view(sql_->text()).substr(start_));
    tokens.erase(tokens.begin(), std::ranges::find_if(tokens, [](const auto& token) { return !token.Is(";"); }));
    const auto end = std::ranges::find_if(tokens, [](const auto& token) { return token.Is(";"); });
    // If a semicolon is missing, a CREATE VIEW may be in the middle of the failed statement.
    bool has_view = false;
    for (auto token = tokens.begin(); token != end; ++token) has_view = has_view || CreatesStoredView({token, end});
    const bool sets_meaning = !tokens.empty() && tokens[0].IsAny({"USE", "SET"});
    if (!is_stuck && !has_view && !sets_meaning && !tokens.empty()) {
      WarnOfOmission(start_ + tokens[0].offset, tokens, error.message());
      return true;
    }
    import_.Fail(sql_->Locate(error));
    if (sets_meaning) import_.Warn(sql_->PlaceOf(start_ + tokens[0].offset) + ": passed over the rest of the notebook");
    return !sets_meaning;
  }

  Import& import_;
  std::string lakehouse_;
  lake::Lake lake_;  // A SET statement needs a lake, but never reads it.
  statements::SessionState session_{.lake = &lake_};
  std::map<lake::ObjectName, Declared> declared_;
  // The dropped names and the created schemas, each with the file and line of its statement.
  std::map<lake::ObjectName, std::string> drops_;
  std::map<std::string, std::string> schemas_;

  const Excerpt* sql_ = nullptr;
  size_t start_ = 0;  // The offset of the current statement, including the comments before it.
  const ast::Statement* statement_ = nullptr;
};

}  // namespace

void ImportNotebook(const std::string& name, Notebook notebook, Import& import) {
  if (notebook.is_t_sql) {
    import.Warn(name + ": passed over a notebook of T-SQL");
    return;
  }
  if (const std::string script = TakePythonDeclarations(notebook); !script.empty()) {
    if (!notebook.lakehouse.empty()) import.OfferLakehouse(notebook.lakehouse);
    import.CopyFile(fmt::format("views/{}.py", TitleOfNotebook(name)), script, name);
  }
  NotebookImporter importer(import, notebook.lakehouse);
  for (const Step& step : StepsOf(notebook)) {
    if (!step.remark.empty()) import.Warn(step.Warning());
    if (step.omits_code()) import.NoteOmission();
    if (!importer.Read(step.code)) break;
  }
  importer.Finish(name);
}

}  // namespace mlv::exchange
