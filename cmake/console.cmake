# The library mlv_console: the web console's files, behind ConsoleAssets() of src/server/console_assets.h, and the
# page of a saved report, behind PageTemplate() of src/report/page.h.
block()
  set(web ${PROJECT_SOURCE_DIR}/web)
  set(bundle ${PROJECT_BINARY_DIR}/web)
  set(generated ${PROJECT_BINARY_DIR}/console_assets.cpp)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${web}/src/*.css ${web}/src/*.ts ${web}/src/*.tsx ${web}/public/*)
  # The API's types are generated for the type checker alone.
  list(FILTER inputs EXCLUDE REGEX "\\.d\\.ts$")

  add_custom_command(
    OUTPUT ${generated}
    COMMAND ${PROJECT_SOURCE_DIR}/tools/bundle_console.sh ${bundle} ${generated}
    DEPENDS ${inputs} ${web}/index.html ${web}/package.json ${web}/package-lock.json ${web}/tsconfig.json
            ${web}/vite.config.ts ${web}/vite.report.config.ts ${PROJECT_SOURCE_DIR}/tools/bundle_console.sh
    COMMENT "Bundling the web console"
    VERBATIM)

  add_library(mlv_console STATIC ${generated})
  target_include_directories(mlv_console PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(mlv_console PROPERTIES UNITY_BUILD OFF CXX_COMPILER_LAUNCHER "")
  target_link_libraries(mlv_report PRIVATE mlv_console)
endblock()
