cmake_minimum_required(VERSION 4.0)
project(LakeViews VERSION 0.1.0 LANGUAGES CXX)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/folders.cmake)

# The architecture: each folder under src/ and what it may use. See docs/architecture.md.
mlv_folder(base USES fmt::fmt PRIVATELY ICU::i18n ICU::uc)
mlv_folder(storage USES base PRIVATELY xxHash::xxhash ${CMAKE_DL_LIBS})
mlv_folder(duck USES base PRIVATELY DuckDB::duckdb)
mlv_folder(sql USES base)
mlv_folder(plan USES sql)
mlv_folder(incremental USES plan)
mlv_folder(delta USES storage duck PRIVATELY simdjson::simdjson nlohmann_json::nlohmann_json roaring::roaring
           xxHash::xxhash)
mlv_folder(engine USES plan delta PRIVATELY ICU::i18n ICU::uc OpenSSL::Crypto nlohmann_json::nlohmann_json xxHash::xxhash)
mlv_folder(lake USES engine incremental PRIVATELY nlohmann_json::nlohmann_json xxHash::xxhash)
mlv_folder(ingest USES lake PRIVATELY ICU::uc simdjson::simdjson xxHash::xxhash Compression::headers ${CMAKE_DL_LIBS})
mlv_folder(refresh USES ingest PRIVATELY nlohmann_json::nlohmann_json)
mlv_folder(report USES refresh PRIVATELY nlohmann_json::nlohmann_json)
mlv_folder(lineage USES report PRIVATELY nlohmann_json::nlohmann_json)
mlv_folder(schedule USES lineage PRIVATELY nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
mlv_folder(statements USES schedule)
mlv_folder(project USES statements PRIVATELY nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
mlv_folder(exchange USES project PRIVATELY ICU::uc nlohmann_json::nlohmann_json tomlplusplus::tomlplusplus)
mlv_folder(server USES statements PRIVATELY nlohmann_json::nlohmann_json)
mlv_folder(cli USES server exchange PRIVATELY CLI11::CLI11 nlohmann_json::nlohmann_json LibEdit::edit ICU::uc)

include(cmake/fingerprint.cmake)
include(cmake/cloud.cmake)
include(cmake/console.cmake)
include(cmake/server.cmake)
include(cmake/gateway.cmake)

# The program runs the package's modules from here, as it does in a bundle.
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/python ${PROJECT_BINARY_DIR}/python SYMBOLIC)

add_executable(mlv src/main.cpp)
# Planning allocates so much that this allocator saves a sixth of a small refresh. A sanitizer brings its own.
if(NOT MLV_SANITIZERS)
  target_link_libraries(mlv PRIVATE -Wl,--push-state,--no-as-needed ${JEMALLOC_LIBRARY} -Wl,--pop-state)
endif()
target_link_libraries(mlv PRIVATE mlv_cli)

add_subdirectory(tests EXCLUDE_FROM_ALL)
