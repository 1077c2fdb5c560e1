// The layout around a lesson: navigation, heading, exercises and the link to the next lesson.
import { html, nothing } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import blocks from "./lessons/blocks.js";
import bound from "./lessons/bound.js";
import build from "./lessons/build.js";
import removing from "./lessons/removing.js";
import trade from "./lessons/trade.js";
import worth from "./lessons/worth.js";
import { getLessonLink, pushState, readState, createTextField } from "./state.js";

/** @import { Library, Progress } from "./library/library.js" */
/** @import { Changes, Field } from "./state.js" */

/**
 * @typedef {object} Lesson
 * @property {string} id
 * @property {string} name
 * @property {string} title
 * @property {unknown} lead
 * @property {Record<string, Field<unknown>>} fields its part of the state
 * @property {(library: Library) => unknown} renderBody
 * @property {{ question: string, answer: string, setup: Changes, card?: number }[]} exercises
 */

const LESSONS = [build, trade, blocks, removing, worth, bound];

/** @param {string | null} lessonId */
const findLesson = (lessonId) => LESSONS.find(({ id }) => id === lessonId) ?? LESSONS[0];

export const getCurrentLesson = () => findLesson(readState({ lesson: createTextField("") }).lesson);

/** @param {string | null} lessonId */
export const getFieldNames = (lessonId) => Object.keys(findLesson(lessonId).fields);

/** @param {Lesson} lesson */
export const getPageTitle = (lesson) =>
  `${LESSONS.indexOf(lesson) + 1}. ${lesson.name} · Bloom filters, bit by bit`;

/** @param {Progress} progress */
export const renderProgress = ({ done, total }) =>
  done < total
    ? html`<label>Measuring: ${done} of ${total} done <progress max=${total} value=${done}></progress></label>`
    : nothing;

/** @param {Lesson} current */
export const renderNavigation = (current) =>
  LESSONS.map(
    (
      lesson,
      i,
    ) => html`<a href=${getLessonLink(lesson.id)} aria-current=${lesson === current ? "page" : nothing}
      ><b>${i + 1}</b> <span>${lesson.name}</span></a>`,
  );

/** @param {number} index */
function showCard(index) {
  const card = document.querySelectorAll(".card")[index];
  card.querySelector(/** @type {"input"} */ ("input, button"))?.focus({ preventScroll: true });
  card.scrollIntoView();
}

/** @param {Lesson} lesson */
function renderExercises(lesson) {
  const defaults = Object.fromEntries(Object.keys(lesson.fields).map((name) => [name, undefined]));
  const applySetup = (/** @type {Changes} */ setup, /** @type {number} */ card) => {
    pushState({ ...defaults, ...setup });
    showCard(card);
  };
  return html`<section class="exercises">
    <h2>Predict, then try</h2>
    <ol>
      ${lesson.exercises.map(
        ({ question, answer, setup, card = 0 }) => html`<li>
          <p>${question}</p>
          <button type="button" @click=${() => applySetup(setup, card)}>Set it up</button>
          <details><summary>Answer</summary><p>${answer}</p></details>
        </li>`,
      )}
    </ol>
  </section>`;
}

/**
 * @param {Lesson} lesson
 * @param {Library} library
 */
export function renderLesson(lesson, library) {
  const index = LESSONS.indexOf(lesson);
  const next = LESSONS.at(index + 1);
  return keyed(
    lesson.id,
    html`<div class="intro">
        <h1 tabindex="-1"><small>${index + 1} · ${lesson.name}</small> ${lesson.title}</h1>
        <p>${lesson.lead}</p>
      </div>
      ${lesson.renderBody(library)} ${renderExercises(lesson)}
      ${
        next
          ? html`<a class="next" href=${getLessonLink(next.id)}><small>Next: ${next.name}</small> ${next.title} →</a>`
          : html`<p class="next"><small>Next: your own workload</small> <code>bloomlab advise</code> chooses a filter for it.</p>`
      }`,
  );
}
