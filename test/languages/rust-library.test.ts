import { expect } from "bun:test";
import { places } from "../support/installed.ts";
import { folder, project, testWith } from "../support/project.ts";

const USES = [
  "list.iter().for_each(|item| item.open());",
  "for (_, item) in map.iter() { item.open(); }",
  "map.values().for_each(|item| item.open());",
  "map.get(&1).unwrap().open();",
  "map.entry(1).or_insert_with(|| todo!()).open();",
  "map.into_values().next().unwrap().open();",
  "set.iter().next().unwrap().open();",
  "lock.lock().unwrap().open();",
];

testWith("rust-analyzer")("uses through the standard library are found with nothing in Cargo's cache", async () => {
  const source = `pub struct Item; impl Item { pub fn open(&self) {} }
use std::{collections::{HashMap, HashSet}, sync::Mutex};
pub fn all(list: Vec<Item>, mut map: HashMap<u8, Item>, set: HashSet<Item>, lock: Mutex<Item>) {
${USES.join("\n")}
}
`;
  const files = { "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": source };
  const env = { ...process.env, CARGO_HOME: folder({}, { git: false }).root };
  const { call } = await project(files, { tool: { env } });
  const found = await call({ action: "references", file: "src/lib.rs", line: 1, symbol: "open", timeout: 100 });
  expect(found.certainty, found.text).toBe("complete");
  const lines = [1, ...USES.map((_, index) => index + 4)];
  expect(places(found.locations)).toEqual(lines.map((line) => `src/lib.rs:${line}`).sort());
});
