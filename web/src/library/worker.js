// Runs experiments off the main thread. The first message is the compiled library.
import { experiments } from "./experiments.js";
import { IMPORTS, Module } from "./module.js";

/** @param {MessageEvent<WebAssembly.Module>} first */
self.onmessage = (first) => {
  const module = new Module(new WebAssembly.Instance(first.data, IMPORTS));
  /** @param {MessageEvent<[keyof typeof experiments, never]>} job */
  self.onmessage = ({ data: [name, settings] }) => postMessage(experiments[name](module, settings));
};
