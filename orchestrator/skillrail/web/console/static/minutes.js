// A click on a quote or a time shows that place in the transcript, and plays from there.

const segments = () => [...document.querySelectorAll(".segments p")];
const startOf = (segment) => Number(segment.querySelector("[data-start]")?.dataset.start ?? NaN);
const plain = (text) => text.replace(/\s+/g, "");

let timed;
let marked;

function segmentAt(seconds) {
  timed ??= segments().map((segment) => [startOf(segment), segment]);
  return timed.findLast(([start]) => start <= seconds)?.[1];
}

function segmentWith(quote) {
  const opening = plain(quote).slice(0, 40);
  return segments().find((segment) => plain(segment.lastElementChild.textContent).includes(opening));
}

function mark(segment) {
  if (segment === marked) return;
  marked?.removeAttribute("aria-current");
  (marked = segment)?.setAttribute("aria-current", "true");
}

function goTo(button) {
  const { start, quote } = button.dataset;
  const segment = button.closest(".segments p") ?? (start ? segmentAt(Number(start)) : segmentWith(quote));
  mark(segment);
  if (segment && quote) {
    const list = segment.closest(".segments");
    // Twice, since a batch has its true height only once it is in sight.
    const scroll = () => list.scrollBy(0, segment.getBoundingClientRect().top - list.getBoundingClientRect().top - 40);
    scroll();
    requestAnimationFrame(() => requestAnimationFrame(scroll));
  }
  const player = document.querySelector("audio");
  const seconds = start ? Number(start) : segment ? startOf(segment) : NaN;
  if (!player || isNaN(seconds)) return;
  player.currentTime = seconds;
  player.play().catch(() => {}); // the player itself shows that it cannot play this format
}

document.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-start], [data-quote]");
  if (button) goTo(button);
});
// A seek may land just short of its time.
document.addEventListener("timeupdate", ({ target }) => mark(segmentAt(target.currentTime + 0.05)), true);
document.addEventListener("refreshed", () => (timed = undefined));
