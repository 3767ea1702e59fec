// The rows of the speed benchmark, in the order that they run. A row works on a trial: one contender in its own working copy.
import { basename, dirname, extname, join } from "node:path";
import { placesOf } from "./bare.ts";
import { difference, stamped, verdict, wrongErrors } from "./judge.ts";
import { placeIn, SYNTAX } from "./subjects.ts";

interface Row {
  id: string;
  title: string;
  /** Who takes part. The floor goes first, and its answer is `truth` for the others where no checker can judge. */
  contenders: string[];
  samples: number;
  /** Starts a new process for each sample. Otherwise one untimed call comes first. */
  isCold?: boolean;
  /** Gives each of those processes an empty cache for gopls. */
  emptiesCache?: boolean;
  /** By default, a row is for every language. */
  appliesTo?(language: string): boolean;
  /** Counts the start of that process too. */
  countsStart?: boolean;
  /** How many times faster than Serena Sextant should be. */
  serenaTarget?: number;
  /** How many untimed calls come first, where the samples take turns at different work. */
  warmUps?: number;
  /** Release 0.1.0 has no such action, so it is not timed on a baseline. */
  isNew?: boolean;
  /** Rows that name the same work here share that call. */
  warmsUpAs?: string;
  /** Without one, a row is dropped where the bare client finds that the server cannot do it. */
  hasChecker?: boolean;
  /** Left out on the large projects, unless asked for. */
  isExtra?: boolean;
  /** Makes the edits for one sample, and gives its parameters. */
  prepare(trial, sample: number);
  /** Why the answer is wrong, or undefined. */
  judge(answer, trial, params, truth);
  /** A second call that the peer needs for the same result. */
  peerThen?: object;
  /** How many times faster than the peer Sextant should be, given the language and the three times. */
  peerTarget?(language: string, times): number | undefined;
  /** The most that it should take: the floor times the first number, plus the second in ms. */
  floorTarget?: [number, number];
}

/** Even samples break the file and odd ones mend it. */
function edit(trial, file, sample, breaking = (text) => text) {
  const original = trial.copy.git("show", `HEAD:${file}`);
  trial.before = trial.copy.read(file);
  trial.broken = sample % 2 ? undefined : file;
  trial.copy.write(file, stamped(trial.copy, trial.broken ? breaking(original) : original));
  trial.tool?.edited?.(file);
}

function editLeaf(trial, sample) {
  edit(trial, trial.subject.leaf, sample, (text) => `${text}${SYNTAX[trial.copy.language].error}\n`);
}

function editHub(trial, sample) {
  const [file, from, to] = trial.subject.hub;
  edit(trial, file, sample, (text) => text.replace(from, to));
}

/** Takes back what a row left broken. */
export function mend(trial) {
  if (trial.broken) edit(trial, trial.broken, 1);
}

function leafFile({ subject }) {
  return { action: "diagnostics", file: subject.leaf, scope: [subject.leaf] };
}

function twentyFiles({ copy, subject: { leaf, uncompiled } }) {
  const beside = copy.sources().filter((file) => dirname(file) === dirname(leaf) && ![leaf, uncompiled].includes(file));
  const scope = [leaf, ...beside.slice(0, 19)];
  const stems = scope.map((file) => basename(file, extname(file)));
  return { action: "diagnostics", file: join(dirname(leaf), `{${stems}}${extname(leaf)}`), scope };
}

const everything = ({ copy }) => ({ action: "diagnostics", file: "*", scope: copy.sources() });

const mentions = ({ text }, words) =>
  words.map((word) => !text.includes(word) && `does not name ${word}`).find(Boolean);

function diagnostics(id, title, change, ask, rest): Row {
  return {
    id,
    title,
    contenders: ["floor", "library", "peer"],
    hasChecker: true,
    warmsUpAs: ask === everything ? "*" : undefined,
    prepare(trial, sample) {
      change?.(trial, sample);
      return ask(trial);
    },
    async judge(answer, { copy, name, broken }, { scope }) {
      const expected = (await verdict(copy)).filter(({ file }) => scope.includes(file));
      if (name !== "hook") return wrongErrors(answer, expected);
      return broken ? mentions(answer, [`${expected.at(-1).line}:`]) : answer.text.trim() && "is not silent";
    },
    ...rest,
  };
}

export const isScripting = (language) => language === "typescript" || language === "python";
const twiceIfSlow = (_language, { peer, floor }) => (peer > 2 * floor ? 2 : undefined);
const ALL = ["floor", "library", "mcp", "cli", "peer"];
const WITHOUT_PEER = ALL.slice(0, -1);

const DIAGNOSTICS = [
  diagnostics("start", "Start to first right diagnostics", (trial) => editLeaf(trial, 0), leafFile, {
    isCold: true,
    samples: 5,
    peerTarget: (language) => (isScripting(language) ? 10 : { go: 2 }[language]),
    floorTarget: [1.2, 150],
  }),
  ...[0, 1].map((sample) =>
    diagnostics(
      `uncached ${sample ? "clean" : "broken"}`,
      `The same with gopls's cache empty, of a ${sample ? "clean" : "broken"} file`,
      (trial) => editLeaf(trial, sample),
      leafFile,
      { isCold: true, emptiesCache: true, appliesTo: (language) => language === "go", samples: 3, peerTarget: () => 1 },
    ),
  ),
  diagnostics("edit", "Edit to right diagnostics", editLeaf, leafFile, {
    contenders: [...ALL, "hook"],
    samples: 20,
    peerTarget: twiceIfSlow,
    floorTarget: [1.1, 5],
  }),
  diagnostics("glob", "A glob of 20 files, after an edit", editLeaf, twentyFiles, {
    samples: 10,
    peerTarget: twiceIfSlow,
    floorTarget: [1.2, 10],
  }),
  diagnostics("unchanged", "`*` with nothing changed", undefined, everything, {
    samples: 5,
    peerTarget: (_language, { library }) => (library < 10 ? 0 : 20),
  }),
  diagnostics("leaf", "`*` after editing a leaf file", editLeaf, everything, {
    samples: 6,
    peerTarget: (language) => (isScripting(language) ? 5 : undefined),
  }),
  diagnostics("hub", "`*` after editing a widely imported file", editHub, everything, {
    samples: 6,
    peerTarget: (language) => (isScripting(language) ? 2 : undefined),
    floorTarget: [1.2, 0],
  }),
];

const at =
  (role, extra = () => ({})) =>
  (trial) => ({ ...placeIn(trial.copy, trial.subject[role]), ...extra(trial) });
const leafOf = ({ subject }) => ({ file: subject.leaf });
const newName = ({ subject }) => ({ new_name: `${subject.declaration[2]}2` });
const baseNames = (files) => files.map((file) => basename(file));
const namesSymbol = (answer, { subject }) => mentions(answer, [subject.declaration[2]]);

function sameLocations(answer, trial, params, { locations }) {
  // Sextant also lists the uses of an alias, which basedpyright leaves out.
  const isOfAlias = ({ file, line, column }) =>
    params.action === "references" &&
    !trial.copy
      .read(file)
      .split("\n")
      [line - 1].startsWith(params.symbol, column - 1);
  const named = (places = []) => placesOf(places.filter((place) => !isOfAlias(place)));
  if (answer.details) return difference(named(answer.details.locations), named(locations));
  // Serena leaves out the declaration, and prints no count.
  if (trial.name === "serena")
    return mentions(answer, baseNames(locations.map(({ file }) => file).filter((file) => file !== params.file)));
  const count = params.action === "references" ? [`Found ${locations.length} reference`] : [];
  return mentions(answer, [...count, ...baseNames(locations.map(({ file }) => file))]);
}

/** Without a `judge`, a complete answer is a right one. */
function action(id, ask, judge = () => undefined, rest = {}): Row {
  const prepare = async (trial) => ({ action: id.split(" ")[0], ...(await ask(trial)) });
  return { id, title: `\`${id}\``, contenders: ALL, samples: 41, isExtra: true, prepare, judge, ...rest };
}

const navigation = (id, ask, judge, rest = {}) => action(id, ask, judge, { floorTarget: [1, 3], ...rest });
const sameFiles = (answer, _trial, _params, { edited }) =>
  // A diff that is too long for one answer gives the count.
  mentions(answer, answer.text.includes("Page 1 of") ? [`${edited.length} files`] : baseNames(edited));
const withoutFloor = { contenders: ALL.slice(1) };

/** Renames to and fro, after an edit, so that no contender has all the errors from before at hand. */
function renaming({ copy, subject }) {
  const [file, text, first] = subject.declaration;
  const names = [first, `${first}2`];
  const [from, to] = copy.read(file).includes(text.replace(...names)) ? names.toReversed() : names;
  copy.write(subject.leaf, stamped(copy, copy.read(subject.leaf)));
  return { action: "rename", ...placeIn(copy, [file, text.replace(first, from), from]), new_name: to };
}

async function renamed(_answer, { copy, subject, baseline }, { file, line, new_name }) {
  if (!new RegExp(`\\b${new_name}\\b`).test(copy.read(file).split("\n")[line - 1]))
    return `left ${subject.declaration[2]}`;
  return wrongErrors({ details: { diagnostics: await verdict(copy) } }, baseline);
}

/** Each name is new to the project, as most are. */
function renamingAfresh(trial) {
  const [file, text, first] = trial.subject.declaration;
  const lead = text.slice(0, text.indexOf(first) + first.length);
  const from = first + /^\d*/.exec(trial.copy.read(file).split(lead)[1])[0];
  trial.renames = (trial.renames ?? 10) + 1;
  const place = placeIn(trial.copy, [file, text.replace(first, from), from]);
  return { action: "rename", ...place, new_name: `${first}${trial.renames}` };
}

const firstOf = (name, ask, judge) => [
  action(`${name} first`, ask, judge, {
    title: `The first \`${name}\`, with no server running`,
    contenders: ["floor", "library"],
    isCold: true,
    samples: 5,
    floorTarget: [0, 150],
  }),
  action(`${name} started`, ask, judge, {
    title: `The first \`${name}\`, with the process's start`,
    contenders: ["library", "mcp", "serena"],
    isCold: true,
    countsStart: true,
    samples: 3,
    serenaTarget: 5,
  }),
];

const FIRST_READS = [
  ...firstOf("symbols", ({ subject }) => ({ file: subject.declaration[0] }), namesSymbol),
  ...firstOf(
    "source",
    // The bare client is told the file, which Sextant and Serena have to find.
    ({ name, subject: { declaration, uniquelyNamed = declaration } }) => ({
      symbol: uniquelyNamed[2],
      ...(name === "floor" && { file: uniquelyNamed[0] }),
    }),
    (answer, { subject: { declaration, uniquelyNamed = declaration } }) => mentions(answer, [uniquelyNamed[2]]),
  ),
];

const ACTIONS = [
  navigation("definition", at("use"), sameLocations, { isExtra: false }),
  navigation("references", at("declaration"), sameLocations, { isExtra: false, contenders: [...ALL, "serena"] }),
  navigation("hover", at("use"), namesSymbol, { isExtra: false }),
  navigation("type_definition", at("value"), sameLocations),
  navigation("implementation", at("abstract"), sameLocations),
  navigation("symbols", ({ subject }) => ({ file: subject.declaration[0] }), namesSymbol),
  navigation("symbols *", ({ subject }) => ({ file: "*", query: subject.declaration[2] }), namesSymbol),
  navigation(
    "callers",
    at("declaration"),
    (answer, _trial, _params, { ends }) => mentions(answer, baseNames(ends.map(({ file }) => file))),
    { contenders: WITHOUT_PEER },
  ),
  navigation(
    "callees",
    at("caller"),
    (answer, _trial, _params, { ends }) =>
      mentions(
        answer,
        ends.flatMap(({ name, file }) => (/^\.\.|node_modules/.test(file) ? [] : name)),
      ),
    { contenders: WITHOUT_PEER },
  ),
  navigation("source", at("declaration"), (answer, { subject }) => mentions(answer, [subject.declaration[1]]), {
    contenders: WITHOUT_PEER,
  }),
  action(
    "request",
    at("use", () => ({ query: "textDocument/hover" })),
    namesSymbol,
  ),
  action("code_actions", at("use")),
  action("format preview", (trial) => ({ ...leafOf(trial), apply: false }), undefined, { contenders: WITHOUT_PEER }),
  action("status", () => ({}), undefined, withoutFloor),
  action("capabilities", leafOf, (answer) => mentions(answer, ["efinition"]), withoutFloor),
  action(
    "rename preview",
    at("declaration", (trial) => ({ ...newName(trial), apply: false })),
    sameFiles,
    { samples: 3 },
  ),
  action(
    "rename_file preview",
    ({
      subject: {
        movable: [file, new_name],
      },
    }) => ({ file, new_name, apply: false }),
    sameFiles,
    { samples: 3 },
  ),
  action("rename", renaming, renamed, {
    title: "A checked rename, against the peer's rename and `*`",
    samples: 4,
    warmUps: 2,
    peerThen: { action: "diagnostics", file: "*" },
    peerTarget: (language) => (isScripting(language) ? 2 : undefined),
    ...withoutFloor,
  }),
  action(
    "undo",
    async (trial) => {
      const params = renaming(trial);
      trial.before = trial.copy.git("diff");
      await trial.tool.call(params);
      return {};
    },
    (_answer, { copy, before }) => copy.git("diff") !== before && "did not restore the files",
    { contenders: WITHOUT_PEER.slice(1), samples: 4, warmsUpAs: "rename" },
  ),
  action("rename afresh", renamingAfresh, renamed, {
    title: "A rename to a name that is new to the project",
    contenders: ["library", "mcp", "cli", "serena"],
    samples: 5,
    serenaTarget: 1,
  }),
  action("reload", leafOf, undefined, { ...withoutFloor, samples: 1, warmsUpAs: "capabilities" }),
];

const newAction = (id, ask, judge?, samples = 5) =>
  action(id, ask, judge, { contenders: ["library", "mcp", "cli"], isNew: true, samples });
const preview = (id, ask, judge?) => newAction(`${id} preview`, (trial) => ({ ...ask(trial), apply: false }), judge, 3);
const declared = ({ subject: { declaration } }) => ({ file: declaration[0], symbol: declaration[2] });
const namesUser = (answer, { subject }) => mentions(answer, baseNames([subject.use[0]]));
const namesPlanted = (answer, { subject }) => mentions(answer, [`${basename(subject.leaf)}:`, "1 "]);
const helperIn = ({ copy }, value) => SYNTAX[copy.language].helper.replace("1", value);

/** Gives the leaf a function that nothing uses. */
function withHelper(trial) {
  edit(trial, trial.subject.leaf, 0, (text) => `${text}\n${helperIn(trial, 1)}\n`);
  return { ...leafOf(trial), symbol: "spare" };
}

const namesHelper = (answer) => mentions(answer, ["spare"]);

const NEW_ACTIONS = [
  newAction("symbols map", () => ({ file: "*" })),
  newAction("members", ({ subject: { abstract } }) => ({ file: abstract[0], symbol: abstract[2] })),
  newAction("references of a file", ({ subject }) => ({ file: subject.declaration[0] })),
  newAction("impact", declared, namesUser),
  newAction("unused", (trial) => ({ file: withHelper(trial).file }), namesHelper),
  newAction(
    "diagnostics since",
    (trial) => {
      editLeaf(trial, 0);
      return { file: "*", since: "HEAD" };
    },
    namesPlanted,
  ),
  newAction(
    "diagnostics of a text",
    ({ copy, subject: { leaf } }) => ({
      file: leaf,
      text: stamped(copy, `${copy.read(leaf)}${SYNTAX[copy.language].error}\n`),
    }),
    namesPlanted,
  ),
  preview("insert", (trial) => ({ ...leafOf(trial), text: helperIn(trial, 1) }), namesHelper),
  preview("replace", (trial) => ({ ...withHelper(trial), text: helperIn(trial, 2) }), namesHelper),
  preview("delete", withHelper, namesHelper),
  preview("signature", (trial) => ({ ...declared(trial), ...trial.subject.signature, also: "none" }), namesSymbol),
  {
    ...preview(
      "move",
      (trial) => ({ ...declared(trial), new_name: declared(trial).file.replace(/[^/]+\./, "moved."), also: "none" }),
      namesSymbol,
    ),
    appliesTo: (language) => language !== "rust",
  },
  preview("code_actions add-imports", (trial) => ({ ...leafOf(trial), query: "add-imports" })),
];

export const ROWS = [...FIRST_READS, ...DIAGNOSTICS, ...NEW_ACTIONS, ...ACTIONS];
