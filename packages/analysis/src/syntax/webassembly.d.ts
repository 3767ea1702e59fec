// Node has this global, but TypeScript declares it only with the browser's.
declare namespace WebAssembly {
  class Module {
    constructor(bytes: Uint8Array);
  }
}
