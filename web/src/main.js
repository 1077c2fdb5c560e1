// Starts the library and its worker, and renders the page on each state change.
/* global WORKER_SOURCE -- defined by web/build.js */
import { render } from "lit-html";
import wasm from "bloomlab.wasm";
import { Library } from "./library/library.js";
import { IMPORTS, Module } from "./library/module.js";
import {
  getCurrentLesson,
  getFieldNames,
  getPageTitle,
  renderLesson,
  renderNavigation,
  renderProgress,
} from "./page.js";
import { BREAKPOINTS } from "./components/cells.js";
import { initState } from "./state.js";
import { initTheme } from "./theme.js";

/** @param {string} id */
const getElement = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {unknown} cause */
function showFailure(cause) {
  getElement("failure").textContent = `The page has stopped: ${cause}`;
  getElement("failure").hidden = false;
}

async function startPage() {
  const { module, instance } = await WebAssembly.instantiate(wasm, IMPORTS);
  const worker = new Worker(
    URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" })),
  );
  worker.postMessage(module);
  const library = new Library(new Module(instance), worker, renderPage);
  const main = getElement("lesson");
  /** @type {ReturnType<typeof getCurrentLesson> | undefined} */
  let renderedLesson;

  function renderPage() {
    const lesson = getCurrentLesson();
    render(renderNavigation(lesson), getElement("lessons"));
    render(renderLesson(lesson, library), main);
    const progress = library.startNextJob();
    render(renderProgress(progress), getElement("progress"));
    document.body.toggleAttribute("data-measuring", progress.done < progress.total);
    document.title = getPageTitle(lesson);
    if (renderedLesson && lesson !== renderedLesson) {
      scrollTo({ top: 0, behavior: "instant" });
      main.querySelector("h1")?.focus({ preventScroll: true });
    }
    renderedLesson = lesson;
  }

  initState(getFieldNames, renderPage);
  BREAKPOINTS.forEach((width) => width.addEventListener("change", renderPage));
}

initTheme(getElement("theme"));
addEventListener("error", ({ message }) => showFailure(message));
startPage().catch(showFailure);
