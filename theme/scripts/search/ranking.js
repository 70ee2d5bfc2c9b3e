// Orders passages by BM25, favouring headings, definitions and words that stand together.
import { likeness, stem, words } from "./words.js";

const FIELD_WEIGHTS = { heading: 2.5, defines: 1.2, title: 0.4, text: 1 };
const CITATION_WEIGHT = 0.6;
// An API entry yields to the chapters, unless the query is its very name.
const API_WEIGHT = 0.5, NAMED_WEIGHT = 2;

export class Index {
  constructor(entries) {
    this.vocabulary = new Set();
    this.passages = entries.map((entry) => {
      // A section's number and a method's arguments are not part of its name.
      const name = (entry.section || entry.title).replace(/^(Appendix )?[A-Z]?[\d.]* |(?<=\w)\(.*/g, "");
      const isCitation = entry.href.includes("#ref-");
      const heading = isCitation ? "" : name;
      const texts = { ...entry, heading, text: `${entry.section} ${entry.text}` };
      const fields = Object.keys(FIELD_WEIGHTS).map((field) => {
        const found = words(texts[field]);
        found.forEach((word) => this.vocabulary.add(word));
        return { field, terms: found.map(stem) };
      });
      const api = entry.href.includes("/reference.html#") && `.${name.toLowerCase()}`;
      return { entry, fields, api, weight: isCitation ? CITATION_WEIGHT : api ? API_WEIGHT : 1 };
    });
  }

  search(query) {
    const typed = words(query).map(stem);
    const phrases = [...typed.map((term) => [term]), ...typed.slice(1).map((term, i) => [typed[i], term])];
    const strengths = phrases.map((phrase) => this.passages.map((passage) => strength(phrase, passage)));
    const rarities = strengths.map((row) => Math.log(1 + row.length / (1 + row.filter(Boolean).length)));
    const isNamed = (api) => api && api.endsWith(`.${query.trim().toLowerCase()}`);
    const hits = this.passages.map(({ entry, api, weight }, place) => ({
      entry,
      found: typed.filter((_, i) => strengths[i][place]).length,
      score: (isNamed(api) ? NAMED_WEIGHT : weight) * strengths.reduce((sum, row, i) => sum + rarities[i] * row[place], 0),
    }));
    return hits
      .filter(({ found }) => found && found >= typed.length / 2)
      .sort((a, b) => b.score * b.found - a.score * a.found)
      .map(({ entry }) => entry);
  }
}

function strength(phrase, { fields }) {
  let total = 0;
  for (const { field, terms } of fields) {
    const matches = terms.map((_, start) =>
      Math.min(...phrase.map((typed, i) => likeness(typed, terms[start + i] ?? ""))),
    );
    const count = matches.reduce((sum, match) => sum + match, 0);
    const usualLength = field === "text" ? 150 : 4;
    const saturated = count / (count + 0.6 + (0.6 * terms.length) / usualLength);
    total += FIELD_WEIGHTS[field] * Math.max(0, ...matches) * saturated;
  }
  return total;
}
