// Keeps a page fresh without disturbing focus, a selection or what was typed.
// All HTML comes from the server's templates; anything else is set as text.

const main = document.querySelector("main");

const FORMS = {
  moment: { month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", second: "2-digit" },
  clock: { hour: "2-digit", minute: "2-digit", second: "2-digit" },
  hour: { hour: "2-digit", minute: "2-digit" },
};

/** Writes each time in the browser's zone. */
function localise(root) {
  for (const time of root.querySelectorAll("time[data-form]")) {
    const at = new Date(time.dateTime);
    if (isNaN(at)) continue;
    const isOtherYear = time.dataset.form === "moment" && at.getFullYear() !== new Date().getFullYear();
    const form = { ...FORMS[time.dataset.form], hourCycle: "h23", year: isOtherYear ? "numeric" : undefined };
    time.textContent = at.toLocaleString(document.documentElement.lang, form);
    time.title = at.toString();
  }
  return root;
}

export const parse = (html) => localise(new DOMParser().parseFromString(html, "text/html"));

/** Makes `old` like `fresh`. What has `data-keep`, and every visible control, stays as it is. */
export function morph(old, fresh) {
  const isKept = (node) => node.matches?.("[data-keep][id], input:not([type=hidden]), select, textarea");
  Idiomorph.morph(old, fresh, {
    callbacks: {
      beforeNodeMorphed: (node) => !isKept(node),
      beforeAttributeUpdated: (name) => name !== "open",
    },
  });
}

/** A card that someone is deciding on is never swapped for another under their hands. */
function keepCardsInUse(page) {
  for (const card of main.querySelectorAll(".case:is(:hover, :focus-within, [data-used], :has(details[open]))")) {
    if (page.getElementById(card.id)) continue;
    card.querySelector("[data-stale]").hidden = false;
    const list = page.getElementById("cases");
    const place = [...card.parentElement.children].indexOf(card);
    list?.insertBefore(page.importNode(card, true), list.children[place] ?? null);
  }
}

export async function refresh() {
  const response = await fetch(location.href, { headers: { Accept: "text/html" } }).catch(() => null);
  // The sign-in has ended, or the run was deleted.
  if ([401, 404].includes(response?.status)) return location.reload();
  document.getElementById("offline").hidden = Boolean(response?.ok);
  if (!response?.ok) return;
  const page = parse(await response.text());
  document.title = page.title;
  keepCardsInUse(page);
  morph(document.getElementById("nav"), page.getElementById("nav"));
  morph(main, page.querySelector("main"));
  document.dispatchEvent(new Event("refreshed"));
  main.querySelectorAll("details[data-load]").forEach(load);
}

/** A step's input and output come when it is opened, and again when its state has changed. */
async function load(details) {
  const address = details.dataset.load;
  if (!details.open || !address || details.loadedFrom === address) return;
  details.loadedFrom = address;
  const response = await fetch(address).catch(() => null);
  const place = details.querySelector("[data-loaded]");
  if (response?.ok) place.replaceChildren(...parse(await response.text()).body.childNodes);
  else place.textContent = response ? (await response.json()).error.message : document.body.dataset.noAnswer;
}

function openTheStepNamed() {
  const step = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (step?.matches("details")) step.open = true;
}

async function keepFresh() {
  while (Number(main?.dataset.refresh)) {
    await new Promise((wake) => setTimeout(wake, main.dataset.refresh * 1000));
    if (!document.hidden) await refresh().catch(console.error);
  }
}

localise(document);
document.addEventListener("toggle", ({ target }) => load(target), true);
document.addEventListener("input", ({ target }) => target.closest(".case")?.setAttribute("data-used", ""));
window.addEventListener("hashchange", openTheStepNamed);
// Going back to a form gets it a new key, so that it can start another run.
window.addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
keepFresh();
