/** Files under assets/ are imported `with { type: "text" }`, which embeds them in the binary. */
declare module "*.md" {
  const text: string;
  export default text;
}
declare module "*.sh" {
  const text: string;
  export default text;
}
declare module "*.tf" {
  const text: string;
  export default text;
}
/** Grammars are imported `with { type: "file" }`, which embeds them and gives a path to read them from. */
declare module "*.wasm" {
  const path: string;
  export default path;
}
declare module "*.css" {
  const text: string;
  export default text;
}
