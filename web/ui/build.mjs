// Bundles src into dist, which the Go package embeds.
import { copyFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { build } from "esbuild";

for (const name of readdirSync("dist")) if (name !== ".gitkeep") rmSync(`dist/${name}`);
await build({
  entryPoints: { app: "src/main.tsx", style: "src/style/index.css" },
  outdir: "dist",
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: ["chrome123", "firefox120", "safari17.5"],
});
for (const name of ["index.html", "icon.svg"]) copyFileSync(`src/${name}`, `dist/${name}`);

const { packages } = JSON.parse(readFileSync("package-lock.json", "utf8"));
const shipped = Object.keys(packages).filter((dir) => dir && !packages[dir].dev);
writeFileSync("dist/licences.txt", shipped.map((dir) => `${dir.replace("node_modules/", "")}\n\n${readFileSync(`${dir}/LICENSE`, "utf8")}`).join("\n\n"));
