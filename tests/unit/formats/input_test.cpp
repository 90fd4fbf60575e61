#include "formats/input.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "base/error_code.h"
#include "base/uuid.h"
#include "base/value_text.h"
#include "duck/database.h"
#include "duck/quoting.h"
#include "engine/embedded/embedded_engine.h"
#include "formats/input_files.h"
#include "formats/text_feed.h"

namespace mlv::formats {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class InputTest : public testing::Test {
 protected:
  InputTest() { std::filesystem::create_directory(folder_); }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  std::string Path(const std::string& name) const { return folder_ / name; }

  std::string Write(const std::string& content, const std::string& name = "a.csv") const {
    std::ofstream(Path(name), std::ios::binary) << content;
    return Path(name);
  }

  std::string WriteParquet(const std::string& query, const std::string& name) {
    duck::Connection(database_).Execute("COPY (" + query + ") TO " + duck::StringLiteral(Path(name)));
    return Path(name);
  }

  Input Inspect(const std::vector<std::string>& paths, const std::optional<Schema>& table = {}) {
    InputRequest request{.known = table.value_or(Schema()),
                         .columns = table ? ColumnRule::kSubset : ColumnRule::kSame,
                         .option_style = OptionStyle::kFlags};
    return Inspect(paths, std::move(request));
  }

  Input Inspect(const std::vector<std::string>& paths, InputRequest request) {
    std::vector<std::string> notes;
    for (const std::string& path : ListInputFiles(paths, {}, notes)) {
      request.files.push_back({.path = path, .label = std::filesystem::path(path).filename()});
    }
    return InspectInput(database_, request);
  }

  /// The type, then the rows, as in "struct<a:int> {1} {2}".
  std::string Read(const std::vector<std::string>& paths, const std::optional<Schema>& table = {}) {
    return Show(Inspect(paths, table));
  }

  std::string Show(const Input& input) {
    const DataType type = DataType::Struct(plan::SchemaOf(*input.rows));
    std::string text = type.ToString();
    for (const Row& row : engine::MakeEmbeddedEngine(database_)->Collect({.plan = input.rows})) {
      text += " " + FormatValue(Value(row), type);
    }
    return text;
  }

  /// What Show gives, or the error.
  std::string Outcome(const std::vector<std::string>& paths, const InputRequest& request) {
    try {
      return Show(Inspect(paths, request));
    } catch (const Error& error) {
      return error.Describe();
    }
  }

  std::string Fault(const std::vector<std::string>& paths, const std::optional<Schema>& table = {}) {
    try {
      return "no error: " + Read(paths, table);
    } catch (const Error& error) {
      return error.message();
    }
  }

 private:
  std::filesystem::path folder_ = std::filesystem::temp_directory_path() / ("mlv-test-" + NewUuid());
  duck::Database database_{{.threads = 2}};
};

TEST_F(InputTest, TypesLoseNothing) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"1\n-20", "int> {1} {-20}"},
      {"1\n3000000000", "bigint> {1} {3000000000}"},
      {"7\n007", "string> {7} {007}"},
      {"+3312", "string> {+3312}"},
      {"33332664695310", "string> {33332664695310}"},
      {"NA\nNULL\nAB ", "string> {NA} {NULL} {AB }"},
      {"1\n2.5000\n.25", "decimal(18,4)> {1.0000} {2.5000} {0.2500}"},
      {"12345678901234567890.123456789", "decimal(38,9)> {12345678901234567890.123456789}"},
      {"1.5e-7\n2", "double> {1.5E-7} {2.0}"},
      {"12E3", "string> {12E3}"},
      {"true\nFALSE", "boolean> {true} {false}"},
      {"2024-02-29", "date> {2024-02-29}"},
      {"2023-02-29", "string> {2023-02-29}"},
      {"03/04/24", "string> {03/04/24}"},
      {"03/04/2024\n4-Mar-2024\n13/04/2024", "date> {2024-04-03} {2024-03-04} {2024-04-13}"},
      {" 7\n8 ", "int> {7} {8}"},
      {"2024-01-02\n2024-01-02 03:04\n2024-01-02T03:04:05.2500000",
       "timestamp> {2024-01-02 00:00:00} {2024-01-02 03:04:00} {2024-01-02 03:04:05.25}"},
      {"2024-01-02T03:04:05+01:30\n2024-01-02 03:04:05Z\n2024-01-02 03:04:05-0100",
       "timestamp> {2024-01-02 01:34:05} {2024-01-02 03:04:05} {2024-01-02 04:04:05}"},
      {"2024-01-02 03:04:05.1234567", "string> {2024-01-02 03:04:05.1234567}"},
      {"\"\"", "string> {null}"},
  };
  for (const auto& [rows, expected] : cases) EXPECT_EQ(Read({Write("a\n" + rows + "\n")}), "struct<a:" + expected);
}

TEST_F(InputTest, SaysWhySeemingNumbersAndDatesStayText) {
  for (const std::string value : {"4-Mar-24", "03/04/24", "12 kg", "€5", "(7)", "007"}) {
    EXPECT_THAT(Inspect({Write("a\n" + value)}).notes, ElementsAre(HasSubstr(value)));
  }
  EXPECT_THAT(Inspect({Write("a\n1\nn/a\n2")}).notes, ElementsAre(HasSubstr("'n/a'")));
  EXPECT_THAT(Inspect({Write("a\nSO43659\n12 High Street")}).notes, ElementsAre());
}

TEST_F(InputTest, ReadsQuotesLineEndsAndByteOrderMark) {
  EXPECT_EQ(Read({Write("\xEF\xBB\xBF\"Unit price\",b\r\n\"1\",\"x,\"\"y\"\"\nz\"\r\n\r\n,5\" pipe", "a[1]*.csv")}),
            "struct<Unit_price:int,b:string> {1, x,\"y\"\nz} {null, 5\" pipe}");
  EXPECT_EQ(Read({Write("a,b")}), "struct<a:string,b:string>");
}

TEST_F(InputTest, FaultsNameFileLineAndCause) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", "a.csv: the file is empty"},
      {"a,b\n1,2\n3\n", "a.csv, line 3: the row has 1 field, but"},
      {"a,b\n\"x\ny\",2\n1,2,3\n", "line 4: the row has 3 fields"},
      {"a,b\n1,\"2\n", "line 2: a quote opens"},
      {"a,b\n1,\"2\"x\n", "line 2: a quoted field"},
      {"a,b\n1,café\n2,caf\xE9\n", "line 3: the text is not UTF-8"},
      {"a\n1\n03/04/2024,\n", "line 3: the row has 2 fields"},
      {"a\n01/01/2024\n03/04/2024\n", "line 3: '03/04/2024' in column `a` may have the day or the month first"},
      {"Report,\na,b\n", "line 1: this row may name the columns or hold values"},
      {"a,A\n1,2\n", "two columns named"},
      {"a,b\n1,2\na,b\n", "line 3: the header is repeated"},
      {"\xFF\xFEz", "UTF-16"},
  };
  for (const auto& [content, expected] : cases) EXPECT_THAT(Fault({Write(content)}), HasSubstr(expected));
}

TEST_F(InputTest, LastRowDecidesTypeDespiteLineBreaksInFields) {
  // Most line breaks are inside quotes, so threads start in the middle of rows.
  const std::string row = "1,\"" + std::string(5000, '\n') + "\"\n";
  std::string content = "a,b\n";
  while (content.size() < 9'000'000) content += row;
  const Input input = Inspect({Write(content + "01,x\n")});
  EXPECT_EQ(input.rows->columns[0].type, TypeId::kString);
  EXPECT_THAT(input.notes, ElementsAre(HasSubstr("'01'")));
}

TEST_F(InputTest, FilesAreMatchedByName) {
  EXPECT_EQ(Read({Write("a,b\n1,x\n"), Write("B,A\ny,2.5\n", "b.csv"), Path("")}),
            "struct<a:decimal(18,1),b:string> {1.0, x} {2.5, y}");
  EXPECT_THAT(Fault({Path("a.csv"), Write("a\n1\n", "c.csv")}), HasSubstr("lacks the column `b`"));
}

TEST_F(InputTest, AppendTakesTheTablesTypesOrRefuses) {
  const Schema table{{"code", TypeId::kString}, {"amount", DataType::Decimal(5, 2)}, {"n", TypeId::kInt}};
  EXPECT_EQ(Read({Write("Amount,code\n1.500,1.50\n")}, table),
            "struct<code:string,amount:decimal(5,2),n:int> {1.50, 1.50, null}");
  EXPECT_THAT(Fault({Write("amount\n1\n1.505\n")}, table), HasSubstr("line 3: column `amount` is DECIMAL(5,2)"));
  EXPECT_THAT(Fault({Write("n\n3000000000\n")}, table), HasSubstr("cannot hold '3000000000'"));
  EXPECT_THAT(Fault({Write("other\n1\n")}, table), HasSubstr("no column `other`"));
}

TEST_F(InputTest, ParquetKeepsItsTypes) {
  const std::string first =
      WriteParquet("SELECT 1.5 AS a, TIMESTAMP '2024-01-02 03:04:05' AS t, [1] AS l", "a.parquet");
  const std::string second = WriteParquet("SELECT [2] AS l, NULL::TIMESTAMP AS t, 10.25 AS a", "b.parquet");
  EXPECT_EQ(Read({first, second}),
            "struct<a:decimal(4,2),t:timestamp,l:array<int>> {1.50, 2024-01-02 03:04:05, [1]} {10.25, null, [2]}");
  EXPECT_THAT(
      Fault({first}, Schema{{"a", TypeId::kInt}, {"t", TypeId::kTimestamp}, {"l", DataType::Array(TypeId::kInt)}}),
      HasSubstr("cannot hold exactly"));
  EXPECT_THAT(Fault({Write("PAR1 cut", "c.parquet")}), HasSubstr("not a whole Parquet file"));
}

TEST_F(InputTest, GrowingWidensWithoutLoss) {
  InputRequest request{.declared = {{"fixed", TypeId::kShort}, {"unseen", TypeId::kDate}},
                       .known = {{"n", TypeId::kInt},
                                 {"gone", TypeId::kInt},
                                 {"price", DataType::Decimal(18, 2)},
                                 {"at", TypeId::kDate}},
                       .columns = ColumnRule::kGrow,
                       .path_column = "file"};
  EXPECT_EQ(Outcome({Write("fixed,at,price,n\n007,2024-01-02 03:04,1.125,5000000000\n")}, request),
            "struct<n:bigint,gone:int,price:decimal(19,3),at:timestamp,fixed:smallint,unseen:date,file:string> "
            "{5000000000, null, 1.125, 2024-01-02 03:04:00, 7, null, a.csv}");
  EXPECT_THAT(Outcome({Write("n\n1.5\nn/a\n")}, request), HasSubstr("a.csv, line 3: column `n`"));
  EXPECT_THAT(Outcome({Write("fixed\n70000\n")}, request), HasSubstr("SMALLINT, which cannot hold '70000'"));
  request.columns = ColumnRule::kSame;
  EXPECT_THAT(Outcome({Write("n\n1\n")}, request), HasSubstr("lacks the column `gone`"));
}

TEST_F(InputTest, StructsGainFields) {
  InputRequest request{
      .known = {{"s", DataType::Struct({{"a", TypeId::kInt}})}}, .columns = ColumnRule::kGrow, .path_column = "file"};
  const std::string json = Write(R"({"s": {"b": "x", "A": 3000000000}})", "a.json");
  EXPECT_EQ(Outcome({json}, request), "struct<s:struct<a:bigint,b:string>,file:string> {{3000000000, x}, a.json}");
  const std::vector files{WriteParquet("SELECT {'b': 'x', 'a': 1} AS s, 7 AS file_index", "a.parquet"),
                          WriteParquet("SELECT {'b': 'y', 'a': 2} AS s, 8 AS file_index", "b.parquet"),
                          WriteParquet("SELECT {'a': 3} AS s", "c.parquet")};
  EXPECT_EQ(Outcome(files, request),
            "struct<s:struct<a:int,b:string>,file_index:int,file:string> "
            "{{1, x}, 7, a.parquet} {{2, y}, 8, b.parquet} {{3, null}, null, c.parquet}");
  request = {.known = request.known, .columns = ColumnRule::kSubset};
  EXPECT_THAT(Outcome({Write(R"({"s": {"b": "x"}})", "a.json")}, request), HasSubstr("has no field `b`"));
  EXPECT_THAT(Outcome({WriteParquet("SELECT {'a': 1, 'b': 2} AS s", "a.parquet")}, request),
              HasSubstr("a.parquet, row 1"));
}

TEST_F(InputTest, HabitsSettleLaterFiles) {
  const Input first = Inspect({Write("day;n\n12/31/2024;1,5\n")});
  InputRequest request{.known = plan::SchemaOf(*first.rows), .columns = ColumnRule::kGrow};
  const std::string later = Write("day;n\n03/04/2024;1.234\n", "b.csv");
  EXPECT_THAT(Outcome({later}, request), HasSubstr("the option 'dateOrder' = 'dmy'"));
  request.conventions = first.conventions;
  request.conventions = Inspect({later}, request).conventions;
  EXPECT_EQ(Outcome({later}, request), "struct<day:date,n:decimal(18,1)> {2024-03-04, 1234.0}");
  EXPECT_THAT(Outcome({Write("day,n\n03/04/2024,1.234\n")}, request), HasSubstr("{2024-03-04, 1.234}"));
}

TEST_F(InputTest, FilesWithoutRowsAreNoFault) {
  const std::vector files{Write(""), Write("other\n", "b.csv")};
  EXPECT_EQ(Outcome(files, {.known = {{"a", TypeId::kInt}}}), "struct<a:int>");
  EXPECT_EQ(Outcome({files[0]}, {.declared = {{"a", TypeId::kDate}}}), "struct<a:date>");
  EXPECT_EQ(Read({files[0], files[1], Write("a\n1\n", "c.csv")}), "struct<a:int> {1}");
}

TEST_F(InputTest, FileThatIsCutShortWhileMappedIsAnError) {
  const std::string content(kPieceBytes, 'x');
  const std::string path = Write(content);
  const FileBytes bytes(MakeDataFile(path, "a.csv", ""));
  std::filesystem::resize_file(path, 10);
  EXPECT_EQ(bytes.view().back(), '\0');
  EXPECT_THAT([&] { bytes.RefuseAt(content.size(), "another cause"); },
              testing::Throws<Error>(testing::Property(&Error::message, HasSubstr("the file changed"))));
}

TEST_F(InputTest, FileThatChangesAtAnyStageIsAnError) {
  const std::string padding(1000, 'x');
  for (const std::string& row : {"1," + padding + "\n", R"({"a": 1, "b": ")" + padding + "\"}\n"}) {
    // There are more pieces than threads, so one is still to be read when the first is reported.
    std::string content;
    while (content.size() < kPieceBytes * 5 / 2) content += row;
    for (const std::string_view stage : {"opening", "reading", "writing"}) {
      const std::string path = Write(content);
      const auto cut_short = [&](const Progress& progress) {
        if (progress.stage == stage) std::filesystem::resize_file(path, row.size());
      };
      EXPECT_THAT(Outcome({path}, {.progress = cut_short}), HasSubstr("a.csv: the file changed")) << stage;
    }
  }
}

TEST_F(InputTest, FileThatIsRewrittenAfterItsSurveyIsAnError) {
  const std::string path = Write("a,b\n1,2\n");
  const auto modified = std::filesystem::last_write_time(path);
  const Input input = Inspect({path});
  std::filesystem::rename(Write("b,a\n3,4\n", "new.csv"), path);
  std::filesystem::last_write_time(path, modified);
  EXPECT_THAT([&] { Show(input); },
              testing::Throws<Error>(testing::Property(&Error::message, HasSubstr("the file changed"))));
}

TEST(ReadOptionsTest, TakesSparksNamesInAnyCase) {
  const ReadOptions options = ParseReadOptions({{"FORMAT", "Csv"}, {"sep", "\\t"}, {"multiline", "FALSE"}});
  EXPECT_EQ(options.format, engine::FileFormat::kCsv);
  EXPECT_EQ(options.delimiter, "\t");
  EXPECT_EQ(options.multi_line, false);
  const std::vector<std::array<std::string, 3>> faults{{"heder", "true", "Did you mean `header`"},
                                                       {"header", "yes", "true or false"},
                                                       {"mode", "DROPMALFORMED", "columnNameOfCorruptRecord"},
                                                       {"encoding", "klingon", "'klingon'"}};
  for (const auto& [key, given, text] : faults) {
    const std::map<std::string, std::string> options{{key, given}};
    EXPECT_THAT([&] { ParseReadOptions(options); },
                testing::Throws<Error>(testing::AllOf(testing::Property(&Error::code, ErrorCode::kInvalidProperty),
                                                      testing::Property(&Error::Describe, HasSubstr(text)))));
  }
}

TEST(InputFilesTest, GlobsMatchByFolder) {
  for (const char* pattern : {"**", "**/*.csv", "**/2024/é?.csv", "*/[è-ê][!a-z].csv", "{2023,20{24,25}}/*"}) {
    EXPECT_TRUE(MatchesGlob(pattern, "2024/é1.csv")) << pattern;
  }
  for (const char* pattern : {"*", "*.csv", "2024?é1.csv", "2024/[a-z]1.csv", "{2023,2025}/*", "**/24/*", "2024/é1"}) {
    EXPECT_FALSE(MatchesGlob(pattern, "2024/é1.csv")) << pattern;
  }
}

TEST(InputFilesTest, NamesRuleOutFormats) {
  for (const char* name : {"a.csv", "A.TSV.gz", "a.txt", "part-00000", "a.2024", "a.zip"}) {
    EXPECT_TRUE(MayHoldFormat(name, engine::FileFormat::kCsv)) << name;
  }
  for (const char* name : {".a.csv", "_SUCCESS", "~$a.csv", "a.csv.part", "a.csv.crc", "README.md", "a.json.gz"}) {
    EXPECT_FALSE(MayHoldFormat(name, engine::FileFormat::kCsv)) << name;
  }
}

}  // namespace
}  // namespace mlv::formats
