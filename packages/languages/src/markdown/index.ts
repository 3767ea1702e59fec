import type { Language } from "#analysis/language.ts";
import type { ServerAdapter } from "#lsp-client/servers/adapter.ts";

/** It pushes nothing for a clean file, and no nonsense is an error in Markdown. A broken link is. */
const marksman: ServerAdapter = {
  programs: ["marksman"],
  traits: { followsProgress: true, faultyLine: "[[#a heading that is not there]]" },
};

export const markdown: Language = {
  name: "Markdown",
  fileTypes: [".md", ".markdown"],
  adapters: () => [marksman],
};
