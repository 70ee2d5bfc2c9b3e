// Marks the words of a hit with Pagefind's highlighter, and brings the best match on screen.
const UNMARKED = ["nav *", "math *", "summary", "button", ".cm-editor *", ".live-bar *", ".code-fold:not([open]) *"];
const NAMES = "dfn, .parameter-name";
const BLOCKS = `${NAMES}, p, li, dt, dd, tr, pre, figcaption, h1, h2, h3, h4, div`;

// The marks of the linked passage, as hooks/search_index.py bounds it.
function ownMarks() {
  const anchor = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!anchor) return [];
  const passage = anchor.closest("dt") ?? anchor;
  const sequel = passage.matches("dt, .theorem") && passage.nextElementSibling;
  const parts = sequel && sequel.matches("dd, details.answer") ? [passage, sequel] : [passage];
  const nested = [...passage.querySelectorAll("section, .theorem")];
  const isOwn = (mark) => !nested.some((inner) => inner.contains(mark));
  return parts.flatMap((part) => [...part.querySelectorAll("mark")]).filter(isOwn);
}

// A block is better for having more of the words, and then for being their definition.
function merit(mark) {
  const block = mark.closest(BLOCKS);
  const words = new Set([...block.querySelectorAll("mark")].map((each) => each.textContent.toLowerCase()));
  const share = [...words].join("").length / block.textContent.length;
  return words.size + (block.matches(NAMES) ? share : 0);
}

function reveal() {
  const [best] = ownMarks().sort((a, b) => merit(b) - merit(a));
  if (!best) return;
  best.closest("details")?.setAttribute("open", "");
  best.tabIndex = -1;
  best.focus({ preventScroll: true });
  best.scrollIntoView({ block: "center", behavior: "instant" });
}

// Formulas, figures and fonts all move the text until the page has loaded.
addEventListener("load", async () => {
  if (!new URLSearchParams(location.search).has("q")) return;
  await import("../../../pagefind/pagefind-highlight.js");
  const markOptions = { exclude: UNMARKED };
  new PagefindHighlight({ highlightParam: "q", markContext: "main", markOptions, addStyles: false });
  await document.fonts.ready;
  // On Back or Reload, the browser returns the reader to where they were.
  if (performance.getEntriesByType("navigation")[0].type === "navigate") reveal();
  // Another hit for the same words on this page does not load it again.
  document.querySelector("pagefind-modal").addEventListener("click", ({ target }) => {
    if (!target.closest("a")) return;
    target.closest("dialog").addEventListener("close", () => setTimeout(reveal), { once: true });
  });
});
