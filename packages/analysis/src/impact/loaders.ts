import { basename, dirname, extname, resolve, sep } from "node:path";
import { uniqueBy } from "#lsp-client/collections.ts";
import { ancestors, isInside } from "#lsp-client/files/paths.ts";
import { longestWord } from "../index/name-index.ts";
import { holds } from "../queries/declared.ts";
import { regionAt } from "../syntax/lookup.ts";
import { endingOf, partsBelow } from "../syntax/module-paths.ts";
import type { CodeFile, Site } from "./code-file.ts";
import type { TestRules } from "./rules.ts";
import type { Survey } from "./survey.ts";

/** Files that name a test runner's setup in text that no parser here reads. */
const TEST_SETTINGS =
  /^(package\.json|jest\.config\.json|\.mocharc\..*|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml)$/;

const LOCK_FILE = /[.-]lock(\.\w+)?$|^go\.(mod|sum)$|^requirements.*\.txt$|^Cargo\.toml$/;
const EXCLUDING_KEY = /(exclude|ignore|coverage)\w*["']? *[:=] *$/i;
const DATA_FOLDER = /^(__)?(snapshots|fixtures)(__)?$/;
const LIST_CHARS = 2000;

/** The files that may load some others, directly or not, and so run their code. */
export interface Loaders {
  /** How many imports away each is. The changed files have 0. */
  files: Map<string, number>;
  /** The folders whose tests all load one of them without an import. With `rules`, only the tests of that language. */
  folders: { folder: string; rules?: TestRules | undefined }[];
}

/** Whether a test, or a file that is there for tests, loads the change. */
export function loads(survey: Survey, { files, folders }: Loaders, path: string): boolean {
  const own = survey.testRulesOf(path);
  return files.has(path) || folders.some(({ folder, rules = own }) => rules === own && isInside(folder, path));
}

/** Goes by the import graph, by strings that name a module, and by what test runners load on their own. */
export async function loadersOf(survey: Survey, changed: string[]): Promise<Loaders> {
  const { workspace, router, call } = survey.scope;
  const files = new Map(changed.map((path) => [path, 0]));
  const folders: Loaders["folders"] = changed
    .filter((path) => router.isManifest(path) || TEST_SETTINGS.test(basename(path)) || LOCK_FILE.test(basename(path)))
    .map((path) => ({ folder: dirname(path) }));
  for (const path of changed.filter((path) => isTestData(survey, path))) {
    for (const reader of readersOf(survey, path)) if (!files.has(reader)) files.set(reader, 1);
  }
  const settings = workspace.disk.files({ key: "test settings", accepts: (name) => TEST_SETTINGS.test(name) });
  const isNew = (path: string) => !files.has(path) && !workspace.disk.isIgnored(path);
  let unsearched = changed;
  let distance = 0;
  while (unsearched.length > 0) {
    // Imports come first, since each file that they reach need not be searched for strings.
    const batch = [...unsearched];
    for (let frontier = unsearched; frontier.length > 0; ) {
      await survey.pause();
      frontier = workspace.code.imports.dependents(frontier, 1).filter(isNew);
      distance++;
      for (const path of frontier) files.set(path, distance);
      for (const path of frontier) batch.push(path);
    }
    const namers = new Set<string>();
    for (const path of batch) {
      await survey.pause();
      const rules = survey.testRulesOf(path);
      const folder = rules?.setsUp?.(path);
      if (folder) folders.push({ folder, rules });
      if (survey.isTestFile(path) && !rules?.hasInlineTests?.(path)) continue;
      for (const { file } of stringsNaming(survey, path, isNew)) namers.add(file.path);
      if (!survey.isForTests(path))
        for (const user of rules?.unseenLoadersOf?.(path) ?? []) if (isNew(user)) namers.add(user);
      for (const each of settings) if (isSetUpBy(survey, each, path)) folders.push({ folder: dirname(each), rules });
    }
    unsearched = [...namers];
    for (const path of namers) files.set(path, distance);
  }
  call.footprint.addFiles(files.keys());
  for (const path of changed) call.footprint.leaving.add(path);
  return { files, folders };
}

/** A snapshot or a fixture, which a test may find by listing its folder or by building its name. */
export function isTestData(survey: Survey, path: string): boolean {
  const isAmongTests =
    survey.isForTests(path) ||
    partsBelow(survey.scope.workspace.root, dirname(path)).some((name) => DATA_FOLDER.test(name));
  const rules = survey.testRulesOf(path);
  return (
    isAmongTests &&
    !survey.isTestFile(path) &&
    !rules?.setsUp?.(path) &&
    (!rules || survey.importersOf(path).length === 0)
  );
}

/** The tests in the nearest folder that has any, or the one that the data is named after. */
function readersOf(survey: Survey, data: string): string[] {
  const { root, code } = survey.scope.workspace;
  const tests = code.files().filter(survey.isTestFile);
  const around = [...ancestors(dirname(data), root)].map((folder) => tests.filter((test) => isInside(folder, test)));
  const nearest = around.find((own) => own.length > 0) ?? [];
  const owners = nearest.filter((test) => basename(data).startsWith(`${basename(test)}.`));
  return owners.length > 0 ? owners : nearest;
}

/** Whether a runner's settings name a file of the tests, as `setupFiles` and `--require` do. */
function isSetUpBy(survey: Survey, settings: string, path: string): boolean {
  const { sources } = survey.scope.workspace;
  const parts = partsBelow(dirname(settings), path.slice(0, path.length - extname(path).length));
  const isForTests = survey.isForTests(path) || /setup|settings/i.test(parts.join());
  if (!isForTests || !isInside(dirname(settings), path)) return false;
  const text = sources.readIfText(settings)?.text ?? "";
  return text.includes(`/${parts.join("/")}`) || (parts.length > 1 && text.includes(parts.join(".")));
}

/** The strings, in the files that `among` takes, by which code may load a file: its path, its dotted name, or the start of either. */
export function stringsNaming(survey: Survey, path: string, among: (path: string) => boolean): Site[] {
  const { code } = survey.scope.workspace;
  const module = code.modulePath(path) ?? [];
  const stem = basename(path, extname(path));
  const words = new Set([module.at(-1) ?? stem, stem, basename(dirname(path))].map(longestWord));
  const sites = [...words].flatMap((word) =>
    survey.files
      .holding(word, (other) => other !== path && among(other))
      .flatMap((file) => file.stringSitesOf(word))
      .filter((site) => names(site, path, module) && mayLoad(site)),
  );
  return uniqueBy(sites, ({ file, at }) => `${file.path}:${regionAt(file.regions, at.start)?.start}`);
}

/** An import is the graph's business, and a list of what to leave out loads nothing. */
function mayLoad({ file, at }: Site): boolean {
  return (
    !file.imports.some((imported) => holds(imported.at, at.start)) && !EXCLUDING_KEY.test(leadOfList(file, at.start))
  );
}

function names({ file, at }: Site, path: string, module: string[]): boolean {
  // Jest's `<rootDir>/a` and `__dirname + "/a"` start beside the file.
  const written = stringAt(file, at.start).replace(/^(<rootDir>)?\/(?=.*\.)/, "./");
  const [fixed = ""] = written.split(/\$?\{|\*|%/);
  const isOpen = fixed !== written || /[./]$/.test(written);
  if (/^\.\.?\//.test(fixed)) {
    const place = resolve(dirname(file.path), fixed);
    const ending = /[*}]([\w./-]*)$/.exec(written)?.[1] ?? "";
    if (isOpen)
      return (
        path.startsWith(fixed.endsWith("/") ? place + sep : place) &&
        path.replaceAll(sep, "/").includes(ending.replace(/\.[cm]?js$/, "."))
      );
    const bare = (each: string) => each.slice(0, each.length - extname(each).length);
    const isIndex = basename(bare(path)) !== module.at(-1) && dirname(path) === place;
    if (isIndex || [place, bare(place)].includes(bare(path))) return true;
  }
  if (extname(path) && path.replaceAll(sep, "/").endsWith(`/${endingOf(written)}`) && written.endsWith(extname(path)))
    return true;
  // Only a module of the string's own language has a dotted name.
  if (module.length === 0 || extname(file.path) !== extname(path) || fixed.includes("/")) return false;
  const parts = fixed.split(/[.:]/).filter(Boolean);
  const shared = parts.findIndex((part, index) => part !== module[index]);
  if (shared === module.length || (shared < 0 && parts.length === module.length)) return true;
  return shared < 0 && parts.length > 0 && isOpen && fixed.endsWith(".");
}

/** Without its prefix and its quotes. */
function stringAt({ regions, source }: CodeFile, offset: number): string {
  const { start = offset, end = offset } = regionAt(regions, offset) ?? {};
  return source.text.slice(start, end).replace(/^\w*["'`]+|["'`]+$/g, "");
}

/** The words before the list that an offset lies in. */
function leadOfList({ regions, source: { text } }: CodeFile, offset: number): string {
  for (let [at, depth] = [offset, 1]; at > Math.max(0, offset - LIST_CHARS); at--) {
    if ("[]".includes(text.charAt(at)) && !regionAt(regions, at)) depth += text[at] === "]" ? 1 : -1;
    if (depth === 0) return text.slice(text.lastIndexOf("\n", at) + 1, at);
  }
  return "";
}
