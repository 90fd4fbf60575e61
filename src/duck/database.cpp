#include "duck/database.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <mutex>
#include <optional>
#include <set>
#include <thread>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/error_code.h"
#include "base/text.h"
#include "base/work_folder.h"
#include "duck/errors_internal.h"
#include "duck/handle_internal.h"
#include "duck/optimizers.h"
#include "duck/quoting.h"
#include "duck/table_functions_internal.h"

namespace mlv::duck {
namespace {

using ConnectionHandle = Handle<duckdb_connection, duckdb_disconnect>;
using ConfigHandle = Handle<duckdb_config, duckdb_destroy_config>;
using PreparedStatement = Handle<duckdb_prepared_statement, duckdb_destroy_prepare>;

using PendingResult = Handle<duckdb_pending_result, duckdb_destroy_pending>;

/// DuckDB's own loop spins while other threads have the remaining tasks, which takes a core from those of other views.
void WorkUntilReady(duckdb_pending_result pending) {
  using std::chrono_literals::operator""us;
  auto pause = 0us;
  while (true) {
    // DuckDB forgets an interrupt that comes before a statement starts.
    ThrowIfCancelled();
    const duckdb_pending_state state = duckdb_pending_execute_task(pending);
    if (state == DUCKDB_PENDING_RESULT_READY) return;
    if (state == DUCKDB_PENDING_ERROR) throw TranslateError(duckdb_pending_error(pending));
    pause = state == DUCKDB_PENDING_NO_TASKS_AVAILABLE ? std::min(pause + 10us, 500us) : 0us;
    std::this_thread::sleep_for(pause);
  }
}

/// DuckDB binds a function on the thread that started the query, and calls it on any. So the token goes along with it.
void BindScalarFunction(duckdb_bind_info binding) {
  duckdb_scalar_function_set_bind_data(binding, new std::stop_token(CurrentCancellation()),
                                       [](void* token) { delete static_cast<std::stop_token*>(token); });
  duckdb_scalar_function_set_bind_data_copy(
      binding, [](void* token) -> void* { return new std::stop_token(*static_cast<std::stop_token*>(token)); });
}

void CallScalarFunction(duckdb_function_info call, duckdb_data_chunk arguments, duckdb_vector output) {
  try {
    const CancellationScope scope(*static_cast<std::stop_token*>(duckdb_scalar_function_get_bind_data(call)));
    Vector result(output);
    static_cast<ScalarFunction*>(duckdb_scalar_function_get_extra_info(call))->body(ViewChunk(arguments), result);
  } catch (const Error& error) {
    duckdb_scalar_function_set_error(call, EncodeError(error).c_str());
  } catch (const std::bad_alloc&) {
    duckdb_scalar_function_set_error(call, Error(ErrorCode::kOutOfMemory, "a value is too large for memory").what());
  } catch (const std::exception& fault) {
    duckdb_scalar_function_set_error(call, EncodeError(InternalError(fault.what())).c_str());
  }
}

/// DuckDB plans a statement that reads files when it is prepared, and again when it runs. So the SELECT within such a
/// statement is passed as a parameter, which leaves nothing to plan the first time.
struct Statement {
  std::string_view before;
  std::string_view select;
  std::string_view after;

  std::string Text() const { return fmt::format("{}{}{}", before, select, after); }
  bool HasParameter() const {
    return !before.empty() ? !select.empty() : select.find("read_parquet(") != std::string_view::npos;
  }
  std::string Frame() const { return HasParameter() ? fmt::format("{}FROM query($1){}", before, after) : Text(); }
};

/// Traces a statement when it ends.
class TracedStatement {
 public:
  explicit TracedStatement(const Statement& statement) : statement_(statement) {}
  TracedStatement(const TracedStatement&) = delete;
  TracedStatement& operator=(const TracedStatement&) = delete;
  ~TracedStatement() {
    if (IsTracing()) Trace(stopwatch_.ElapsedMillis(), statement_.Text());
  }

 private:
  const Statement& statement_;
  Stopwatch stopwatch_;
};

void ThrowIfFailed(ResultHandle& result) {
  if (const char* report = duckdb_result_error(result.address())) {
    throw TranslateError(report);
  }
}

void ReadResult(ResultHandle& result, const std::function<void(const Batch&)>& consume) {
  ThrowIfFailed(result);
  while (true) {
    const DataChunk chunk(duckdb_fetch_chunk(result.get()));
    if (chunk.get() == nullptr) break;
    consume(ViewChunk(chunk.get()));
  }
  ThrowIfFailed(result);
}

/// Results depend on some of these settings, so one that DuckDB refuses is an error.
void Configure(const ConfigHandle& config, const char* name, const std::string& value) {
  if (duckdb_set_config(config.get(), name, value.c_str()) == DuckDBError)
    ThrowInternal(fmt::format("DuckDB {} refuses the setting {} = {}", LibraryVersion(), name, QuoteString(value)));
}

}  // namespace

std::string LibraryVersion() { return duckdb_library_version(); }

bool IsTracing() {
  static const bool kIsOn = std::getenv("MLV_TRACE") != nullptr;
  return kIsOn;
}

void Trace(int64_t millis, const std::string& statement) {
  std::fprintf(stderr, "%6ld ms  %s\n", millis, statement.c_str());
}

struct Database::State {
  DatabaseOptions options;
  std::mutex mutex;
  SharedObjects objects;
  std::optional<WorkFolder> spill_folder;
  Handle<duckdb_database, duckdb_close> database;
  std::set<std::string> functions;
  bool allows_http = false;
  std::once_flag has_resources;
  Resources resources;

  /// Opens a connection, and the database first if need be. The caller holds the mutex.
  ConnectionHandle Connect() {
    if (database.get() == nullptr) Open();
    ConnectionHandle connection;
    if (duckdb_connect(database.get(), connection.address()) == DuckDBError) ThrowInternal("cannot connect to DuckDB");
    if (!options.optimizes && duckdb_query(connection.get(), "PRAGMA disable_optimizer", nullptr) == DuckDBError)
      ThrowInternal("cannot turn DuckDB's optimiser off");
    return connection;
  }

  /// Registers the table function if need be, and returns SQL that calls it on `object`.
  std::string Offer(const TableFunction& described, const std::shared_ptr<const void>& object) {
    const std::scoped_lock lock(mutex);
    if (!functions.contains(described.name)) Register(described);
    return fmt::format("{}({})", described.name, objects.Lend(object));
  }

  void Register(const TableFunction& described) {
    const Handle<duckdb_table_function, duckdb_destroy_table_function> function(duckdb_create_table_function());
    duckdb_table_function_set_name(function.get(), described.name);
    duckdb_table_function_add_parameter(function.get(), ToLogicalType(TypeId::kLong).get());
    duckdb_table_function_set_extra_info(function.get(), &objects, nullptr);
    duckdb_table_function_set_bind(function.get(), described.bind);
    duckdb_table_function_set_init(function.get(), described.start);
    duckdb_table_function_set_local_init(function.get(), described.start_thread);
    duckdb_table_function_set_function(function.get(), described.read);
    if (duckdb_register_table_function(Connect().get(), function.get()) == DuckDBError)
      ThrowInternal(fmt::format("cannot register the function {}", described.name));
    functions.insert(described.name);
  }

  /// Returns "" if there is no temporary folder, as in a read-only container. Work that fits in memory still runs.
  std::string MakeSpillFolder() try { return spill_folder.emplace().path(); } catch (const Error&) {
    return {};
  }

  std::string SpillLimit() const {
    if (!options.spill_limit.empty()) return options.spill_limit;
    return fmt::format("{}B", spill_folder ? std::filesystem::space(spill_folder->path()).available / 2 : 0);
  }

  void Open() {
    ConfigHandle config;
    duckdb_create_config(config.address());
    Configure(config, "autoinstall_known_extensions", "false");
    Configure(config, "autoload_known_extensions", "false");
    // Only AllowHttp loads one, by its path, and conda-forge does not sign it.
    Configure(config, "allow_unsigned_extensions", "true");
    // The parser's limits bound the depth, and each of its levels becomes several of DuckDB's.
    Configure(config, "max_expression_depth", "20000");
    // Caching the bytes of local files only doubles the memory that the system's own cache takes.
    Configure(config, "enable_external_file_cache", "false");
    Configure(config, "disabled_optimizers", std::string(FaultyOptimizers()));
    if (options.threads > 0) Configure(config, "threads", std::to_string(options.threads));
    Configure(config, "temp_directory", MakeSpillFolder());
    if (!options.memory_limit.empty() &&
        duckdb_set_config(config.get(), "memory_limit", options.memory_limit.c_str()) == DuckDBError) {
      throw Error({.code = ErrorCode::kUsage,
                   .message = QuoteString(options.memory_limit) + " is not an amount of memory",
                   .hint = "Write it like 512MB or 2GB."});
    }
    char* report = nullptr;
    if (duckdb_open_ext(nullptr, database.address(), config.get(), &report) == DuckDBError) {
      throw Error(ErrorCode::kExecution, "cannot start the embedded engine: " + TakeText(report));
    }
    // These exist only once the database has loaded its extensions, and DuckDB ignores a limit on spilling that comes
    // before it opens. An increment reads the same footers many times.
    const std::string late = fmt::format(
        "SET GLOBAL TimeZone = 'UTC'; SET GLOBAL Calendar = 'gregorian'; SET GLOBAL parquet_metadata_cache = {}; "
        "SET GLOBAL max_temp_directory_size = {}",
        options.caches_footers, StringLiteral(SpillLimit()));
    if (duckdb_query(Connect().get(), late.c_str(), nullptr) == DuckDBError) ThrowInternal("cannot set up DuckDB");
  }
};

Database::Database(DatabaseOptions options) : state_(std::make_unique<State>()) {
  state_->options = std::move(options);
}

Database::~Database() = default;

const DatabaseOptions& Database::options() const { return state_->options; }

void Database::Register(ScalarFunction function) {
  const std::scoped_lock lock(state_->mutex);
  if (state_->functions.contains(function.name)) return;
  const Handle<duckdb_scalar_function, duckdb_destroy_scalar_function> handle(duckdb_create_scalar_function());
  const std::string name = function.name;
  duckdb_scalar_function_set_name(handle.get(), name.c_str());
  for (const DataType& parameter : function.parameters) {
    duckdb_scalar_function_add_parameter(handle.get(), ToLogicalType(parameter).get());
  }
  duckdb_scalar_function_set_return_type(handle.get(), ToLogicalType(function.result).get());
  duckdb_scalar_function_set_special_handling(handle.get());
  if (function.is_volatile) duckdb_scalar_function_set_volatile(handle.get());
  duckdb_scalar_function_set_bind(handle.get(), BindScalarFunction);
  duckdb_scalar_function_set_function(handle.get(), CallScalarFunction);
  duckdb_scalar_function_set_extra_info(handle.get(), new ScalarFunction(std::move(function)),
                                        [](void* owned) { delete static_cast<ScalarFunction*>(owned); });
  if (duckdb_register_scalar_function(state_->Connect().get(), handle.get()) == DuckDBError) {
    ThrowInternal("cannot register the function " + name);
  }
  state_->functions.insert(name);
}

std::string Database::Offer(const std::shared_ptr<const RowFeed>& feed) {
  return state_->Offer(DescribeFeedFunction(), feed);
}

std::string Database::Offer(const std::shared_ptr<const RowBuffer>& rows) {
  return state_->Offer(DescribeBufferFunction(), rows);
}

SharedObjects& Database::objects() const { return state_->objects; }

void Database::Restart() {
  const std::scoped_lock lock(state_->mutex);
  duckdb_close(state_->database.address());
  state_->functions.clear();
  state_->allows_http = false;
}

void Database::AllowHttp(const std::string& module_folder, std::string (*explain)(std::string_view report)) {
  const std::scoped_lock lock(state_->mutex);
  if (state_->allows_http) return;
  ExplainReportsBy(explain);
  std::error_code ignored;
  const std::string extension = std::filesystem::weakly_canonical(module_folder + "/httpfs.duckdb_extension", ignored);
  // A proxy from the environment could not reach this machine. The server may wait long for a store that throttles.
  const std::string sql = fmt::format(
      "LOAD {}; SET GLOBAL httpfs_client_implementation = 'httplib'; SET GLOBAL http_proxy = ''; "
      "SET GLOBAL http_timeout = 3600",
      StringLiteral(extension));
  ResultHandle result;
  if (duckdb_query(state_->Connect().get(), sql.c_str(), result.address()) == DuckDBError) {
    throw Error({.code = ErrorCode::kUnsupported,
                 .message = fmt::format("reading from a cloud needs DuckDB's httpfs: {}",
                                        duckdb_result_error(result.address())),
                 .hint = "In a checkout, `./dev build` puts it in place."});
  }
  state_->allows_http = true;
}

struct Connection::State {
  Database::State& database;
  ConnectionHandle connection;
  std::stop_callback<std::function<void()>> interrupter{CurrentCancellation(),
                                                        [this] { duckdb_interrupt(connection.get()); }};

  ResultHandle Run(const Statement& sql) const {
    const TracedStatement traced(sql);
    return Start(Prepare(sql), duckdb_pending_prepared);
  }

  /// DuckDB does not wait for a query's tasks if its connection closes while an exception is under way, and they would
  /// go on to use freed memory. Starting another statement does wait for them.
  void AbandonQuery() const {
    duckdb_interrupt(connection.get());
    duckdb_query(connection.get(), "SELECT 1", nullptr);
  }

  ResultHandle Start(const PreparedStatement& statement, decltype(&duckdb_pending_prepared) begin) const try {
    PendingResult pending;
    if (begin(statement.get(), pending.address()) == DuckDBError)
      throw TranslateError(duckdb_pending_error(pending.get()));
    WorkUntilReady(pending.get());
    ResultHandle result;
    duckdb_execute_pending(pending.get(), result.address());
    ThrowIfFailed(result);
    return result;
  } catch (...) {
    AbandonQuery();
    throw;
  }

  PreparedStatement Prepare(const Statement& sql) const {
    ThrowIfCancelled();
    PreparedStatement statement;
    if (duckdb_prepare(connection.get(), sql.Frame().c_str(), statement.address()) == DuckDBError) {
      throw TranslateError(duckdb_prepare_error(statement.get()));
    }
    if (sql.HasParameter() &&
        duckdb_bind_varchar_length(statement.get(), 1, sql.select.data(), sql.select.size()) == DuckDBError) {
      throw TranslateError(duckdb_prepare_error(statement.get()));
    }
    ThrowIfCancelled();
    return statement;
  }
};

Connection::Connection(Database& database) {
  Database::State& shared = *database.state_;
  const std::scoped_lock lock(shared.mutex);
  state_ = std::make_unique<State>(shared, shared.Connect());
}

Connection::~Connection() = default;

const Resources& Connection::resources() {
  Database::State& shared = state_->database;
  std::call_once(shared.has_resources, [&] {
    const Row settings = Query(
        "SELECT current_setting('threads'), CAST(parse_formatted_bytes(current_setting('memory_limit')) AS BIGINT)")[0];
    shared.resources = {.threads = settings[0].integer(), .memory_bytes = settings[1].integer()};
  });
  return shared.resources;
}

void Connection::Execute(const std::string& sql) { state_->Run({.before = sql}); }

void Connection::Stream(const std::string& select, const std::function<void(const Batch&)>& consume) {
  const Statement sql{.select = select};
  const TracedStatement traced(sql);
  const PreparedStatement statement = state_->Prepare(sql);
  // Marked for removal, but DuckDB 1.5 has no other call that does not hold the whole result in memory.
  ResultHandle result = state_->Start(statement, duckdb_pending_prepared_streaming);
  try {
    ReadResult(result, [&](const Batch& batch) {
      ThrowIfCancelled();
      consume(batch);
    });
  } catch (...) {
    state_->AbandonQuery();
    throw;
  }
}

std::vector<Row> Connection::Query(const std::string& sql) { return QueryAround(sql, ""); }

std::vector<Row> Connection::QueryAround(std::string_view before, const std::string& select, std::string_view after) {
  std::vector<Row> rows;
  ResultHandle result = state_->Run({.before = before, .select = select, .after = after});
  ReadResult(result, [&](const Batch& batch) {
    for (size_t row = 0; row < batch.size; ++row) rows.push_back(batch.GetRow(row));
  });
  return rows;
}

Schema Connection::Describe(const std::string& sql) {
  const PreparedStatement statement = state_->Prepare({.before = sql});
  Schema schema;
  for (idx_t index = 0; index < duckdb_prepared_statement_column_count(statement.get()); ++index) {
    const std::string name = TakeText(duckdb_prepared_statement_column_name(statement.get(), index));
    const LogicalType type(duckdb_prepared_statement_column_logical_type(statement.get(), index));
    schema.push_back({.name = name, .type = ToDataType(type.get(), name)});
  }
  return schema;
}

void Connection::CreateTable(const std::string& name, const Schema& schema, const std::vector<Row>& rows) {
  std::vector<LogicalType> owned;
  std::vector<duckdb_logical_type> types;
  for (const Field& field : schema) types.push_back(owned.emplace_back(ToLogicalType(field.type)).get());
  Execute(fmt::format("CREATE OR REPLACE TEMPORARY TABLE {} ({})", Identifier(name), ColumnDefinitions(schema)));

  Handle<duckdb_appender, duckdb_appender_destroy> appender;
  const auto check = [&](duckdb_state outcome) {
    if (outcome == DuckDBSuccess) return;
    const Handle<duckdb_error_data, duckdb_destroy_error_data> error(duckdb_appender_error_data(appender.get()));
    throw TranslateError(duckdb_error_data_message(error.get()));
  };
  check(duckdb_appender_create_ext(state_->connection.get(), "temp", "main", name.c_str(), appender.address()));
  for (size_t start = 0; start < rows.size(); start += duckdb_vector_size()) {
    const DataChunk chunk(duckdb_create_data_chunk(types.data(), types.size()));
    duckdb_data_chunk_set_size(chunk.get(), std::min<size_t>(duckdb_vector_size(), rows.size() - start));
    Batch batch = ViewChunk(chunk.get());
    for (size_t column = 0; column < schema.size(); ++column) {
      for (size_t row = 0; row < batch.size; ++row) batch.columns[column].Set(row, rows[start + row][column]);
    }
    check(duckdb_append_data_chunk(appender.get(), chunk.get()));
  }
  check(duckdb_appender_close(appender.get()));
}

}  // namespace mlv::duck
