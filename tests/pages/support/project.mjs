// Where things are, and the programs that the tests run.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { fileURLToPath } from "node:url";
import vm from "node:vm";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
export const bookFolder = path.resolve(process.env.BOOK_DIR || path.join(root, "build/book"));
export const isFull = Boolean(process.env.MEASURED_FULL);

export const read = (...parts) => fs.readFileSync(path.resolve(root, ...parts), "utf8");

export function pagesOf(folder) {
  assert.ok(
    fs.existsSync(path.join(folder, "index.html")),
    `There is no book in ${folder}. Run scripts/book --recorded, or set BOOK_DIR.`,
  );
  return fs.readdirSync(folder).filter((name) => name.endsWith(".html"));
}

/** The first of the programs that is on the PATH. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? "").split(path.delimiter);
  return names
    .flatMap((name) => folders.map((folder) => path.join(folder, name)))
    .find(fs.existsSync);
}

/** An empty folder that lasts as long as this process. */
export function scratchFolder() {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "measured-pages-"));
  process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Writes a file in a scratch folder, and gives its path. */
export function scratchFile(name, text) {
  const file = path.join(scratchFolder(), name);
  fs.writeFileSync(file, text);
  return file;
}

export function run(program, args, input) {
  const outcome = spawnSync(program, args, { input, encoding: "utf8", maxBuffer: 1 << 28 });
  assert.equal(outcome.status, 0, `${program}: ${outcome.error ?? outcome.stderr.slice(0, 3000)}`);
  return outcome.stdout;
}

export const hostCompiler = process.env.CXX || findProgram("c++", "g++", "clang++");
export const nvcc = process.env.CUDACXX || findProgram("nvcc");

/** Compiles a C++ file. Gives a function that runs it on some input, and gives its lines. */
export function compile(source, includeFolder = root) {
  const program = path.join(scratchFolder(), "program");
  run(hostCompiler, ["-std=c++17", "-w", "-I", includeFolder, source, "-o", program]);
  return (input = "") => run(program, [], input).trimEnd().split("\n");
}

/** The global `name` of some explorer scripts, which must need no page. */
export function loadExplorerScripts(name, ...files) {
  const sources = files.map((file) => read("docs/explorers", file));
  return vm.runInThisContext(`(() => {${sources.join("\n")}\nreturn ${name};})()`);
}

/** A seeded source of choices, so that a failure can be repeated. */
export function chooser(seed) {
  let state = seed;
  const below = (count) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * count);
  };
  return { below, pick: (options) => options[below(options.length)] };
}
