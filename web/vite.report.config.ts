// Builds the page that `mlv report --html` fills in: one file, with its script, styles and font inside it.
import { createHash } from "node:crypto";
import { defineConfig, type Plugin } from "vite";
import consoleConfig from "./vite.config.ts";

function pageWith(script: string, style: string): string {
  const hash = createHash("sha256").update(script).digest("base64");
  const policy = `default-src 'none'; script-src 'sha256-${hash}'; style-src 'unsafe-inline'; font-src data:`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<div id="root"></div>
<script type="application/json" id="report">MLV_REPORT_JSON</script>
<script type="module">${script}</script>
</body>
</html>
`;
}

const singleFile: Plugin = {
  name: "single-file",
  enforce: "post",
  generateBundle(_options, bundle) {
    const files = Object.values(bundle);
    const script = files.map((file) => (file.type === "chunk" ? file.code : "")).join("");
    const style = files.map((file) => (file.type === "asset" && file.fileName.endsWith(".css") ? file.source : ""));
    // Either of these would change where the browser sees the end of the script.
    const source = pageWith(script.replaceAll(/<(?=\/script|!--)/gi, "\\x3c"), style.join(""));
    this.emitFile({ type: "asset", fileName: "report.html", source });
  },
};

export default defineConfig({
  plugins: [singleFile],
  publicDir: false,
  build: {
    ...consoleConfig.build,
    assetsInlineLimit: Infinity,
    license: false,
    rolldownOptions: {
      ...consoleConfig.build?.rolldownOptions,
      input: "src/report.tsx",
      output: { comments: { legal: true } },
    },
  },
});
