#include "engine/spark/spark_engine.h"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

#include "base/environment.h"
#include "base/error_code.h"
#include "base/value_text.h"
#include "delta/parquet_sql.h"
#include "delta/schema_rules.h"
#include "delta/staging_folder.h"
#include "duck/database.h"
#include "duck/vector.h"
#include "engine/files/not_null.h"
#include "engine/spark/aggregate_sql.h"
#include "engine/spark/plan_sql.h"
#include "engine/spark/read_back.h"
#include "engine/spark/table_layout.h"
#include "engine/spark/written_files.h"
#include "engine/version.h"
#include "plan/plan.h"

namespace mlv::engine::spark {
namespace {

std::chrono::seconds StartupTimeout() {
  const std::optional<int64_t> seconds = ParseInteger(FromEnvironment("MLV_SPARK_PATIENCE").value_or("180"));
  if (!seconds || *seconds <= 0 || *seconds > 1'000'000)
    throw Error(ErrorCode::kUsage, "MLV_SPARK_PATIENCE must be a number of seconds");
  return std::chrono::seconds(*seconds);
}

void RefusePythonUnlessAllowed(const Job& job) {
  if (job.functions.empty() || IsPythonAllowed()) return;
  throw Error({.code = ErrorCode::kNotAllowed,
               .message = "the view calls Python functions, and Python that is stored in a lake is not allowed here",
               .hint = fmt::format("If you trust all who can write to the lake, add --allow-python or set {}=1.",
                                   kAllowPythonVariable)});
}

std::shared_ptr<const void> DeleteWhenUnused(storage::Place folder) {
  return {nullptr, [folder = std::move(folder)](const void* /*nothing*/) {
            try {
              folder.DeleteFolder();
            } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it goes with the rest of the scratch folder
            }
          }};
}

}  // namespace

/// What a cluster's engines share: the connection and the scratch folder.
class Cluster::Session {
 public:
  Session(storage::Place scratch, duck::Database& database, Engine& embedded)
      : scratch_parent_(std::move(scratch)), database_(database), embedded_(embedded) {}

  duck::Database& database() { return database_; }
  Engine& embedded() { return embedded_; }

  /// A failure to connect is remembered, so that each view of a run does not wait for it anew.
  Connection& connection() {
    const std::scoped_lock lock(connection_mutex_);
    if (fault_) throw Error(*fault_);
    if (connection_) return *connection_;
    try {
      return *(connection_ = Connect());
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kCancelled) fault_ = error;
      throw;
    }
  }

  const std::string& SparkVersion() {
    connection();
    return spark_version_;
  }

  storage::Place NewPlace() {
    const std::scoped_lock lock(mutex_);
    if (!scratch_) scratch_.emplace(scratch_parent_, delta::Writer::kElsewhere);
    return scratch_->place().Child(std::to_string(++place_count_));
  }

  ScanWriter::TextStore text_store() {
    return [this](const std::string& text) {
      storage::Place file = NewPlace();
      file.Replace(text);
      return file;
    };
  }

  Engine& EngineFor(const plan::Settings& settings);

 private:
  // The first job shows that there is a worker, and that it reads and writes the same files as this program.
  std::unique_ptr<Connection> Connect() {
    const std::chrono::seconds timeout = StartupTimeout();
    auto connection = std::make_unique<Connection>(FromEnvironment(kAddressVariable).value_or("local[*]"));
    const FileView probe{.name = "mlv_probe", .format = "csv", .files = {text_store()("1\n")}, .schema = "a INT"};
    const storage::Place folder = NewPlace();
    try {
      connection->Write({.sql = "SELECT version() AS release FROM mlv_probe", .views = {probe}}, {.folder = folder},
                        timeout);
      const std::vector<WrittenFile> files = ListWrittenFiles(folder, {}, database_);
      if (files.empty()) throw Error(ErrorCode::kStorage, "Spark's rows went missing");
      const std::string scan = delta::ReadParquetSql(
          PathsForQuery(files, database_), delta::ColumnsByName({{.name = "release", .type = TypeId::kString}}));
      spark_version_ = duck::Connection(database_).Query("SELECT * FROM " + scan).at(0).at(0).text();
    } catch (const Error& error) {
      if (error.code() != ErrorCode::kStorage) throw;
      throw Error({.code = error.code(),
                   .message = "Spark cannot use the lake: " + error.message(),
                   .hint = "Its workers must read and write the lake under the same path or URL. For a path beyond "
                           "ASCII, Java needs a UTF-8 locale."});
    }
    return connection;
  }

  storage::Place scratch_parent_;
  duck::Database& database_;
  Engine& embedded_;
  std::mutex mutex_;
  std::optional<delta::StagingFolder> scratch_;
  int64_t place_count_ = 0;
  std::map<std::pair<bool, std::string>, std::unique_ptr<Engine>> engines_;
  std::mutex connection_mutex_;
  std::unique_ptr<Connection> connection_;
  std::string spark_version_;
  std::optional<Error> fault_;
};

/// The engine for one ANSI mode and time zone.
class Cluster::SparkEngine final : public Engine {
 public:
  SparkEngine(Session& session, plan::Settings settings) : session_(session), settings_(std::move(settings)) {}

  // Spark returns results as Parquet files too, so values need no other wire format.
  void Stream(const Query& query, const std::function<void(const Row&)>& consume) override {
    if (const plan::PlanPtr summary = ReadBackSummary(query.plan, session_.database())) {
      session_.embedded().Stream({.plan = summary, .is_step = true}, consume);
      return;
    }
    const std::shared_ptr<const HeldFiles> held = HoldFiles(query);
    if (held->schema().empty()) {
      for (int64_t row = held->row_count(); row > 0; --row) consume({});
    } else if (!held->files().empty()) {
      duck::Connection(session_.database())
          .Stream(ReadBackSql(*held, session_.database()), [&](const duck::Batch& batch) {
            for (size_t row = 0; row < batch.size; ++row) consume(batch.GetRow(row));
          });
    }
  }

  WriteResult Write(const Query& query, const std::vector<RowCheck>& checks, const WriteTarget& target) override {
    delta::CheckStorable(target.metadata);
    const TableLayout layout(query.plan, checks, target);
    auto [job, bytes_read] = Plan({.plan = layout.checked_rows(), .clock_micros = query.clock_micros});
    job.sql = layout.Select(job.sql, bytes_read);
    Connection& connection = session_.connection();
    const delta::StagingFolder staging(target.location, delta::Writer::kElsewhere);
    const storage::Place folder = staging.place().Child("rows");
    connection.Write(job, layout.DestinationIn(folder));
    std::vector<WrittenFile> files = ListWrittenFiles(folder, layout.stored(), session_.database());
    WriteResult result = layout.ApplyChecks(files);
    if (result.failed) AddSamples(query, checks, result);
    RefuseForbiddenNulls(files, layout.stored());
    result.files = layout.Publish(files);
    return result;
  }

  std::shared_ptr<const HeldTable> Hold(const Query& query) override { return HoldFiles(query); }

  std::string_view Name() const override { return "spark"; }
  std::string Version() const override { return ProgramVersion(); }
  std::string FullVersion() override { return Version() + ", Spark " + session_.SparkVersion(); }
  const Thresholds& thresholds() const override { return session_.database().options().thresholds; }
  std::string FindUnrepeatable(const plan::PlanPtr& plan) const override { return spark::FindUnrepeatable(plan); }

  std::string Explain(const Query& query) override {
    return PlanJob(query, settings_, [](const std::string&) { return storage::Place(); }).job.sql;
  }

 private:
  PlannedJob Plan(const Query& query) {
    PlannedJob planned = PlanJob(query, settings_, session_.text_store());
    RefusePythonUnlessAllowed(planned.job);
    return planned;
  }

  std::shared_ptr<const HeldFiles> HoldFiles(const Query& query) {
    Schema schema;
    Texts items;
    for (const plan::Column& column : query.plan->columns) {
      schema.push_back({.name = fmt::format("c{}", schema.size()), .type = column.type});
      items.push_back(
          fmt::format("{} AS {}", CastSql("result." + ColumnName(column), column.type), schema.back().name));
    }
    Job job = Plan(query).job;
    job.sql = fmt::format("SELECT {} FROM ({}) AS result", items.empty() ? "1 AS c0" : CommaList(items), job.sql);
    const storage::Place folder = session_.NewPlace();
    const std::shared_ptr<const void> lifetime = DeleteWhenUnused(folder);
    session_.connection().Write(job, {.folder = folder});
    return std::make_shared<HeldFiles>(std::move(schema), ListWrittenFiles(folder, {}, session_.database()), lifetime);
  }

  /// Queries sample rows for each violated FAIL check. A row that violates several is in `failed_rows` once.
  void AddSamples(const Query& query, const std::vector<RowCheck>& checks, WriteResult& result) {
    for (size_t index = 0; index < checks.size(); ++index) {
      if (checks[index].action != MismatchAction::kFail || result.checks[index].violations == 0) continue;
      const std::vector<Row> earlier = result.failed_rows;
      for (Row& row :
           Collect({.plan = plan::MakeLimit(plan::MakeFilter(query.plan, Violates(checks[index])), kSampleRows),
                    .clock_micros = query.clock_micros})) {
        if (result.checks[index].examples.size() < kExampleRows) result.checks[index].examples.push_back(row);
        if (std::ranges::count(earlier, row) == 0) result.failed_rows.push_back(std::move(row));
      }
    }
  }

  void RefuseForbiddenNulls(const std::vector<WrittenFile>& files, const Schema& stored) {
    std::vector<CopiedFile> copies;
    for (std::string& path : PathsForQuery(files, session_.database()))
      copies.push_back({.path = std::move(path), .statistics = files[copies.size()].statistics});
    duck::Connection connection(session_.database());
    CheckNotNull(connection, copies, stored);
  }

  Session& session_;
  plan::Settings settings_;
};

Engine& Cluster::Session::EngineFor(const plan::Settings& settings) {
  const std::scoped_lock lock(mutex_);
  std::unique_ptr<Engine>& engine = engines_[{settings.ansi, settings.time_zone}];
  if (!engine) engine = std::make_unique<SparkEngine>(*this, settings);
  return *engine;
}

Cluster::Cluster(storage::Place scratch, duck::Database& database, Engine& embedded)
    : session_(std::make_unique<Session>(std::move(scratch), database, embedded)) {}

Cluster::~Cluster() = default;

Engine& Cluster::EngineFor(const plan::Settings& settings) { return session_->EngineFor(settings); }

Schema Cluster::Describe(const QueryText& text, const plan::Settings& settings) {
  // Only the sources' columns matter, and a project's draft has no files.
  QueryText empty = text;
  for (auto& [name, rows] : empty.sources) rows = plan::MakePlan(plan::Values{}, rows->columns);
  return session_->connection().Describe(PlanJob(empty, settings, session_->text_store()));
}

bool IsPythonAllowed() { return FromEnvironment(kAllowPythonVariable) == "1"; }

}  // namespace mlv::engine::spark
