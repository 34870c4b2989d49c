// Finds and runs other programs.
import { spawn, spawnSync } from "node:child_process";
import { accessSync, constants, statSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

export const root = path.resolve(fileURLToPath(import.meta.url), "../../..");
export const isRoot = process.getuid?.() === 0;

/** A failure whose message says everything, so that it is shown without a stack. */
export class Failure extends Error {}

/** Runs a script's body, turning a `Failure` into its message and an exit status. */
export async function main(body) {
  try {
    await body();
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    console.error(`\nerror: ${error.message}`);
    process.exitCode = 1;
  }
}

/** Node's `parseArgs`, with a mistake reported as a `Failure`. */
export function parseOptions(config) {
  try {
    return parseArgs(config);
  } catch (error) {
    throw new Failure(error.message, { cause: error });
  }
}

export function isExecutable(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The full path of a program on PATH, or undefined. */
export function which(name) {
  const file = process.platform === "win32" ? `${name}.exe` : name;
  return (process.env.PATH ?? "")
    .split(path.delimiter)
    .map((folder) => path.resolve(folder, file))
    .find(isExecutable);
}

/** The program that an environment variable names, or undefined if it is not set. */
export function fromSetting(name) {
  const file = process.env[name];
  if (file && !isExecutable(file)) throw new Failure(`${name} is ${file}, which is not a program`);
  return file || undefined;
}

export function prependToPath(folder) {
  process.env.PATH = folder + path.delimiter + process.env.PATH;
}

/** What a quick command prints, or undefined if it is missing or fails. */
export function output(command, args) {
  const result = spawnSync(command, args, { cwd: root, encoding: "utf8" });
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/** Runs a command in the checkout with its output shown, and rejects unless it succeeds. */
export function run(command, args, { env, cwd = root } = {}) {
  const line = [path.basename(command), ...args].join(" ");
  return new Promise((resolve, reject) => {
    spawn(command, args, { cwd, stdio: "inherit", env: { ...process.env, ...env } })
      .on("error", (error) => reject(new Failure(`cannot run \`${line}\`: ${error.message}`)))
      .on("exit", (status, signal) => {
        if (status === 0) resolve();
        else reject(new Failure(`\`${line}\` failed (${signal ?? `exit status ${status}`})`));
      });
  });
}

export function runNode(args, options) {
  return run(process.execPath, args, options);
}

/** Waits for every task before reporting the first failure, so that none is left running. */
export async function together(...tasks) {
  const failed = (await Promise.allSettled(tasks)).find(({ status }) => status === "rejected");
  if (failed) throw failed.reason;
}
