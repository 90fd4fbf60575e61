#include "project/python_views.h"

#include <algorithm>

#include "base/error_code.h"
#include "base/json.h"
#include "base/text.h"
#include "base/text_file.h"
#include "engine/python_child.h"
#include "lake/lake.h"
#include "plan/binder.h"
#include "project/draft.h"
#include "sql/parser.h"
#include "statements/execute.h"

namespace mlv::project {
namespace {

using Declare = std::function<void(std::shared_ptr<const SourceFile>)>;

class PythonReader {
 public:
  PythonReader(Project& project, lake::Lake& lake, const Declare& declare)
      : project_(project), lake_(lake), declare_(declare) {}

  void Read(const std::vector<std::string>& files) {
    Variables variables = project_.target.variables;
    variables.insert(project_.config.settings.begin(), project_.config.settings.end());
    const SortedJson found =
        Request({{"folder", project_.config.folder.string()}, {"files", files}, {"variables", variables}});
    for (const SortedJson& fault : found.at("faults")) AddFault(fault, fault);
    for (const SortedJson& statement : found.at("statements")) DeclareSql(statement, statement);
    const SortedJson& views = found.at("views");
    std::vector<size_t> waiting;
    for (size_t index = 0; index < views.size(); ++index) {
      if (NoteName(views[index], index)) waiting.push_back(index);
    }
    knows_all_names_ = true;
    for (bool goes_on = true; goes_on;)
      goes_on = std::erase_if(waiting, [&](size_t index) { return Translate(views[index], index); }) > 0;
    // Views that still wait form a cycle, unless one of their sources has an error of its own.
    if (waiting.empty() || !project_.errors.empty() || has_unsound_sql_) return;
    AddFault(views[waiting[0]],
             {{"code", ErrorCodeName(ErrorCode::kCycle)}, {"message", "this view would depend on itself"}});
  }

 private:
  /// Sends a request to Python, answers its questions about the columns of queries, and returns its final reply.
  SortedJson Request(const SortedJson& request) {
    SortedJson reply = Exchange(request);
    while (reply.contains("describe")) reply = Exchange(Describe(reply.at("describe").get<std::string>()));
    return reply;
  }

  SortedJson Exchange(const SortedJson& request) {
    child_.Send(request.dump(-1, ' ', false, SortedJson::error_handler_t::replace));
    return SortedJson::parse(child_.Receive());
  }

  /// Runs the USE and SET statements of a script, and then calls `action` with its last statement, if any.
  template <typename Action>
  void InScript(const std::string& text, lake::Catalog& catalog, const Action& action) {
    statements::SessionState session = FirstSession(project_.config, lake_);
    statements::NoOutput output;
    statements::Context context(session, text, output, catalog);
    sql::Script script(text);
    std::optional<ast::Statement> statement;
    while ((statement = script.Next())) {
      if (const auto* use = std::get_if<ast::Use>(&statement->node)) {
        session.schema = SchemaOfUse(project_.config, context, *use);
      } else if (const auto* setting = std::get_if<ast::Set>(&statement->node)) {
        statements::Execute(context, *setting);
      } else {
        break;
      }
    }
    action(context, statement);
  }

  SortedJson Describe(const std::string& text) try {
    if (!knows_all_names_) return {{"not_yet", true}};
    if (!draft_) draft_.emplace(project_, lake_);
    SortedJson columns = SortedJson::array();
    const bool is_known = draft_->BindOver([&] {
      InScript(text, *draft_, [&](statements::Context& context, const std::optional<ast::Statement>& query) {
        const plan::PlanPtr plan = plan::BindQuery(*std::get<ast::QueryPtr>(query.value().node), context.Binding());
        for (const plan::Column& column : plan->columns)
          columns.push_back(SortedJson::array({column.name, column.type.ToSql()}));
      });
    });
    if (is_known) return {{"columns", columns}};
    has_unsound_sql_ = has_unsound_sql_ || !draft_->errors().empty();
    // The draft has marked the readers of a waiting view as unsound, so the next question needs a new draft.
    draft_.reset();
    return {{"not_yet", true}};
  } catch (const Error& error) {
    return {{"code", ErrorCodeName(error.code())}, {"message", error.message()}, {"hint", error.details().hint}};
  }

  /// Marks the view's name as unreadable and incomplete until its SQL arrives. Returns false if the name is faulty.
  bool NoteName(const SortedJson& view, size_t index) try {
    lake::Catalog catalog(lake_);
    InScript(view.at("preamble").get<std::string>(), catalog, [&](const statements::Context& context, const auto&) {
      const lake::ObjectName name = context.NameOf({lake::SplitName(view.at("name").get<std::string>())});
      if (!project_.declarations.contains(name)) project_.unreadable.insert(name);
      awaited_[index] = project_.incomplete.insert(name);
    });
    return true;
  } catch (const Error& error) {
    AddFault(view, {{"code", ErrorCodeName(error.code())}, {"message", error.message()}});
    return false;
  }

  /// Has Python translate the view to SQL, and declares it. Returns false if the view must wait for another.
  bool Translate(const SortedJson& view, size_t index) {
    const SortedJson reply = Request({{"translate", index}});
    if (reply.contains("not_yet")) return false;
    // After an error the name stays incomplete, since the views that read it cannot be checked.
    if (reply.contains("sql")) project_.incomplete.erase(awaited_.at(index));
    reply.contains("sql") ? DeclareSql(view, reply) : AddFault(reply, reply);
    return true;
  }

  void DeclareSql(const SortedJson& place, const SortedJson& statement) {
    declare_(std::make_shared<const SourceFile>(
        SourceFile{.path = place.at("file").get<std::string>() + " as SQL", .text = statement.at("sql")}));
    std::erase_if(project_.unreadable, [&](const auto& name) { return project_.declarations.contains(name); });
  }

  void AddFault(const SortedJson& place, const SortedJson& fault) {
    Location location{.origin = place.at("file"), .line = place.at("line")};
    const std::string text = ReadTextFile((project_.config.folder / location.origin).string(), location.origin);
    if (const auto lines = Split(text, '\n'); location.line <= lines.size())
      location.source_line = lines[location.line - 1];
    location.width = std::max<size_t>(CountCharacters(Trim(location.source_line)), 1);
    location.column = std::min(location.source_line.find_first_not_of(" \t"), location.source_line.size()) + 1;
    project_.errors.emplace_back(
        ErrorDetails{.code = FindErrorCode(fault.value("code", "")).value_or(ErrorCode::kInvalidProject),
                     .message = fault.value("message", ""),
                     .hint = fault.value("hint", ""),
                     .location = location});
  }

  Project& project_;
  lake::Lake& lake_;
  const Declare& declare_;
  engine::PythonChild child_{"lakeviews._pyspark.project", "a PySpark view"};
  std::optional<Draft> draft_;
  /// Each view's or flow's entry in Project::incomplete, by its index in Python's list.
  std::map<size_t, std::multiset<lake::ObjectName>::iterator> awaited_;
  bool knows_all_names_ = false;
  bool has_unsound_sql_ = false;
};

}  // namespace

bool IsPipelineCode(std::string_view code) {
  return std::ranges::any_of(Split(code, '\n'), [](std::string_view line) {
    line = Trim(line.substr(0, line.find('#')));
    const bool is_import = line.starts_with("import ") || line.starts_with("from ");
    const std::vector<std::string_view> words = Split(line, ' ');
    return is_import && std::ranges::any_of(words, [&](std::string_view word) {
             if (word.ends_with(',')) word.remove_suffix(1);
             return word == "dlt" || word == "pyspark.pipelines" || (word == "pipelines" && words[1] == "pyspark");
           });
  });
}

void ReadPythonViews(Project& project, lake::Lake& lake, const std::vector<std::string>& files,
                     const Declare& declare) {
  if (!files.empty()) PythonReader(project, lake, declare).Read(files);
}

}  // namespace mlv::project
