// Rewrites a query in the book's own words.
import { likeness, stem, words } from "./words.js";

// What other texts call the things that this book explains.
const SYNONYMS = [
  [/\blasso\b/i, "L1 norm"],
  [/\bregulari[sz]\w*/i, "penalty"],
  [/\bspectral gap\b/i, "eigengap"],
  [/\bfactor rotation\b/i, "varimax"],
  [/\bscree( plot)?\b/i, "how many components"],
  [/\b(imputation|impute)\b/i, "missing values"],
];

export function speller(vocabulary) {
  const terms = new Set([...vocabulary].map(stem));
  const near = new Fuse([...vocabulary], { threshold: 0.3 });
  const isWhole = (word) => terms.has(stem(word));
  const isBegun = (word) => [...terms].some(likeness.bind(null, stem(word)));

  function mend(word) {
    if (isBegun(word)) return word;
    for (let cut = 3; cut <= word.length - 3; cut++) {
      const halves = [word.slice(0, cut), word.slice(cut)];
      if (halves.every(isWhole)) return halves.join(" ");
    }
    return near.search(word).find(({ item }) => Math.abs(item.length - word.length) < 2)?.item ?? word;
  }

  return (query) => {
    const mended = [];
    for (const word of words(SYNONYMS.reduce((text, rule) => text.replace(...rule), query))) {
      const last = mended.at(-1);
      const isSplit = last && !isWhole(last) && isWhole(last + word);
      mended.push(isSplit ? mended.pop() + word : mend(word));
    }
    return mended.join(" ") === words(query).join(" ") ? query : mended.join(" ");
  };
}
