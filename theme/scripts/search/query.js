// Reads a query as the book would spell it. No word is ever exchanged for a different one.
const BRITISH = [
  [/(?<=...[iy])z(?=e|ing|ation)/, "s"],
  [/(?<=^(behavi|col|neighb|tum))or/, "our"],
  [/^center(?=ed|ing)/, "centr"],
  [/^center/, "centre"],
];
const QUESTION = /^\s*what (is|are) (an? |the )?(?=\S)/;
const BETWEEN_WORDS = /[\s"?,()<=>]+|(?<=\p{L}{2})[-–](?=\p{L}{2})/u;

export const plain = (text) => text.normalize("NFD").toLowerCase().replace(/[^\p{L}\p{N}_\s]/gu, "");

// Returns the query's words, or none if the book lacks one of them.
export async function readQuery(typed, isKnown) {
  const spell = async (word) => {
    const british = BRITISH.reduce((text, rule) => text.replace(...rule), word);
    for (const spelling of new Set([british, word])) if (await isKnown(spelling)) return spelling;
  };
  const words = typed.toLowerCase().replace(QUESTION, "").split(BETWEEN_WORDS).filter(plain);
  const spelt = await Promise.all(words.map(spell));
  return spelt.every(Boolean) ? spelt : [];
}

// The highlighter marks parts of words too, so "of" is left out where there are longer words.
export function wordsToMark(text) {
  const words = [...new Set(text.toLowerCase().match(/[\p{L}\p{N}_]+/gu))];
  const long = words.filter((word) => word.length > 2);
  return long.length ? long : words;
}

// Names are the same whatever their case, accents and hyphens and, outside code, their number.
const ENDING = /(?<!_.*)s*(ies|y|e?s|e)$/;
const key = (name) => plain(name).replace(/\s/g, "").replace(ENDING, "");
export const isSameName = (first, second) => key(first) === key(second);
