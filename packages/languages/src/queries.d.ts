declare module "*.py" {
  const text: string;
  export default text;
}
declare module "*.scm" {
  const text: string;
  export default text;
}

declare module "*.wasm" {
  /** Absolute in the source tree. In the build it starts with `./` and leads from the bundle. */
  const path: string;
  export default path;
}
