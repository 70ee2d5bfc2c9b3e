// Pagefind's engine, with definitions put first. The box imports its engine by this file's name.
import * as pagefind from "../../../pagefind/pagefind.js";
import { isSameName, plain, readQuery, wordsToMark } from "./query.js";

// A passage that has the query among these names comes first; see hooks/search_index.py.
const KINDS = ["term", "entry", "mention"];
const SITE = new URL("../../../", import.meta.url).pathname;

// The link names the words to mark as the passage spells them, which the query may not.
async function describe(hit, words, names) {
  const data = await hit.data();
  const name = KINDS.flatMap((kind) => data.filters[kind] ?? []).find((name) => names.includes(name));
  const excerpt = new DOMParser().parseFromString(data.excerpt, "text/html");
  const matches = [...excerpt.querySelectorAll("mark")].map((mark) => mark.textContent);
  const marks = wordsToMark(name ?? (matches.join(" ") || words.join(" ")));
  const search = new URLSearchParams(marks.map((word) => ["q", word]));
  const title = [...new Set([data.meta.title, ...data.filters.chapter])].join(" · ");
  const url = SITE + data.filters.link[0].replace("#", `?${search}#`);
  return { ...data, url, meta: { title }, sub_results: [] };
}

export function createInstance() {
  const engine = pagefind.createInstance({
    basePath: `${SITE}pagefind/`,
    ranking: {
      pageLength: 0.3,
      termSimilarity: 3,
      diacriticSimilarity: 0,
      metaWeights: { title: 2, defines: 2, entries: 0 },
    },
  });
  const find = async (query, filters = {}) => (await engine.search(query, { filters })).results;

  // Given a word that it lacks, Pagefind would shorten it until it matched: "elbow" to "El".
  async function isKnown(word) {
    if ((await find(`"${word}"`)).length) return true;
    const passage = await (await find(word))[0]?.data();
    return Boolean(passage) && plain(passage.content).includes(plain(word));
  }

  async function search(typed) {
    const words = await readQuery(typed, isKnown);
    if (!words.length) return { results: [] };
    const query = /^\s*".+"\s*$/.test(typed) ? typed : words.join(" ");
    const filters = await engine.filters();
    const isAsked = (name) => isSameName(name, words.join(" "));
    const names = KINDS.flatMap((kind) => Object.keys(filters[kind] ?? {}).filter(isAsked));
    const named = names.length ? KINDS.map((kind) => find(query, { [kind]: { any: names } })) : [];
    const hits = (await Promise.all([...named, find(query)])).flat();
    const distinct = new Map(hits.map((hit) => [hit.id, hit]));
    return { results: [...distinct.values()].map((hit) => ({ ...hit, data: () => describe(hit, words, names) })) };
  }

  return { search, filters: () => engine.filters() };
}
