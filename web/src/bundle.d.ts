// What web/build.js puts into the bundle.

declare module "bloomlab.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare const WORKER_SOURCE: string;
