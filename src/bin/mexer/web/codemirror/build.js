// Makes codemirror.js, and LICENSE from the packages that went into it: `npm ci && npm run build`.

import { readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: ["entry.js"],
  outfile: "codemirror.js",
  banner: { js: "// CodeMirror 6, by Marijn Haverbeke and others, under the MIT licence: see LICENSE. Made by build.js." },
  bundle: true,
  minify: true,
  format: "esm",
  metafile: true,
});
const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/^node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
const licence = (/** @type {string} */ folder) =>
  `${folder.replace("node_modules/", "")}\n\n${readFileSync(`${folder}/LICENSE`, "utf8")}`;
writeFileSync("LICENSE", [...new Set(folders)].sort().map(licence).join("\n\n"));
