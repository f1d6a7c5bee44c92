// Sends forms without leaving the page, so that a refusal appears beside what was typed and chosen.

import { morph, parse, refresh } from "./live.js";

const make = (tag, className, textContent) => Object.assign(document.createElement(tag), { className, textContent });

// --- Refusals

/** Messages put commands and names between backticks. */
function sentence(className, text) {
  const paragraph = make("p", className, "");
  paragraph.append(...text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? make("code", "", part) : part)));
  return paragraph;
}

function clearErrors(form) {
  form.querySelectorAll(".refusal, .error").forEach((old) => old.remove());
  form.querySelectorAll("[aria-invalid]").forEach((control) => control.removeAttribute("aria-invalid"));
}

/** Returns the field's control, or nothing if the form has no such field. */
function mark(form, name, text) {
  const field = form.querySelector(`[data-field="${CSS.escape(name)}"]`);
  if (!field) return;
  const error = Object.assign(make("small", "error", text), { role: "alert" });
  field.insertBefore(error, field.querySelector(":scope > :is([data-row], template)"));
  for (let around = field; (around = around.parentElement.closest("details")); ) around.open = true;
  const control = field.querySelector("input:not([type=hidden]), select, textarea, button");
  control?.setAttribute("aria-invalid", "true");
  return control;
}

function tell(form, { code, message, suggestion, fields = {} }) {
  const force = form.querySelector(".force");
  if (code === "FORCE_REQUIRED" && force) {
    force.hidden = false;
    suggestion = document.body.dataset.forceAdvice;
  }
  const box = Object.assign(make("div", "problem refusal", ""), { role: "alert" });
  box.append(sentence("", message), sentence("suggestion", suggestion));
  form.append(box);
  const [first] = Object.entries(fields).map(([name, text]) => mark(form, name, text));
  first ? first.focus() : box.scrollIntoView({ block: "nearest" });
}

// --- Sending

/** A long form that has been changed, which the browser asks about before it leaves. */
let unsaved = null;

function bodyOf(form, isPreview) {
  const body = new FormData(form);
  for (const { name, value } of form.querySelectorAll("[type=datetime-local]")) {
    if (value) body.set(name, new Date(value).toISOString());
  }
  if (form.enctype !== "multipart/form-data") return new URLSearchParams(body);
  for (const [name, value] of [...body]) {
    // A plan depends only on a file's name, so a long recording is not sent twice.
    if (value instanceof File && !value.name) body.delete(name);
    else if (value instanceof File && isPreview) body.set(name, new File([], value.name));
  }
  return body;
}

/** The response if it is a success. Anything else is told beside the form. */
async function post(form, action, isPreview) {
  try {
    const response = await fetch(action, { method: "POST", body: bodyOf(form, isPreview) });
    clearErrors(form);
    if (response.ok) return response;
    tell(form, (await response.json()).error);
  } catch {
    clearErrors(form);
    tell(form, { message: document.body.dataset.noAnswer, suggestion: "" });
  }
}

async function send(event) {
  const { target: form, submitter: button } = event;
  if (form.method !== "post" || !button) return;
  event.preventDefault();
  if ("plan" in button.dataset) return showPlan(form, true);
  if (form.querySelector("[aria-busy]")) return;
  if (button.dataset.confirm && !confirm(button.dataset.confirm.trim())) return;
  button.ariaBusy = "true";
  newestPlan += 1; // a late preview must not wipe out this answer
  const response = await post(form, button.getAttribute("formaction") ?? form.getAttribute("action"));
  if (response) unsaved = null;
  if (response?.redirected && leave(form, new URL(response.url))) return;
  button.ariaBusy = null;
  if (response) for (const box of ticks()) box.checked = false;
  if (response || form.id === "selection") await refresh();
}

/** Goes where a sent form leads. False if that is here, and another card holds what someone has typed. */
function leave(form, to) {
  const isHere = to.pathname === location.pathname && !to.search;
  const own = form.closest(".case");
  if (isHere && [...document.querySelectorAll(".case[data-used]")].some((card) => card !== own)) {
    own?.remove();
    return false;
  }
  location.assign(isHere ? to.pathname + location.search : to); // a list keeps its filter and its page
  return true;
}

// --- The plan of a new run, and the fields of its skills

let newestPlan = 0;

function dropPlan() {
  newestPlan += 1;
  document.getElementById("plan").replaceChildren();
}

/** Only when it `isAsked` for does it point at what is missing. */
async function showPlan(form, isAsked) {
  dropPlan();
  const mine = newestPlan;
  if (!(isAsked || form.elements.request.value.trim() || form.elements.skill.value)) return;
  const response = isAsked
    ? await post(form, "/console/plan", true)
    : await fetch("/console/plan", { method: "POST", body: bodyOf(form, true) }).catch(() => null);
  const page = response?.ok && parse(await response.text());
  if (!page || mine !== newestPlan) return;
  document.getElementById("plan").replaceChildren(...page.getElementById("plan").childNodes);
  morph(document.getElementById("inputs"), page.getElementById("inputs"));
  for (const error of isAsked ? page.querySelectorAll("[data-error-of]") : []) {
    mark(form, error.dataset.errorOf, error.textContent);
  }
}

// --- Rows of a list, and the selection of runs

let rowsAdded = 0;

function addRow(button) {
  const blank = button.previousElementSibling;
  blank.insertAdjacentHTML("beforebegin", blank.innerHTML.replaceAll(blank.dataset.blank, `n${++rowsAdded}`));
  blank.previousElementSibling.querySelector("input:not([type=hidden]), select, textarea")?.focus();
}

function removeRow(button) {
  const row = button.closest("[data-row]");
  const list = row.parentElement;
  row.remove();
  const next = list.querySelector(":scope > [data-add]") ?? Object.assign(list, { tabIndex: -1 });
  next.focus();
  next.dispatchEvent(new Event("input", { bubbles: true }));
}

const ticks = () => [...document.querySelectorAll("[name=run], [data-tick-all]")];

function countTicks() {
  const count = document.querySelector("#selection output");
  if (count) count.value = ticks().filter((box) => box.checked && box.name).length;
}

window.addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
document.addEventListener("submit", send);
document.addEventListener("refreshed", countTicks);
document.addEventListener("click", ({ target }) => {
  if (target.matches("[data-add]")) addRow(target);
  if (target.matches("[data-remove]")) removeRow(target);
});
document.addEventListener("input", ({ target }) => {
  if (target.closest("[data-plans]")) dropPlan();
  unsaved ??= target.closest("[data-guard]");
  target.closest("[data-field]")?.querySelector(":scope > .error")?.remove();
  target.removeAttribute("aria-invalid");
});
document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-submit]")) target.form.submit();
  // Other fields change only the plan's inputs, and planning may cost a call to a model.
  if (target.matches("[data-plans] :is(#request, #skill, [type=file])")) showPlan(target.form, false);
  if (target.matches("[data-tick-all]")) for (const box of ticks()) box.checked = target.checked;
  countTicks();
});
