// A rough guess at English pronunciation, in the phonemes that the `lips` model knows. It only has to look right.

const DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"];

const WORDS = new Map(Object.entries({
  a: "AH", b: "B IY", c: "S IY", d: "D IY", e: "IY", f: "EH F", g: "JH IY", h: "EY CH", i: "AY", j: "JH EY",
  k: "K EY", l: "EH L", m: "EH M", n: "EH N", o: "OW", p: "P IY", q: "K Y UW", r: "AA R", s: "EH S", t: "T IY",
  u: "Y UW", v: "V IY", w: "D AH B AH L Y UW", x: "EH K S", y: "W AY", z: "Z EH D",
  again: "AH G EH N", are: "AA R", do: "D UW", have: "HH AE V", of: "AH V", one: "W AH N", please: "P L IY Z",
  the: "DH AH", to: "T UW", two: "T UW", was: "W AA Z", you: "Y UW", zero: "Z IY R OW",
}));

const SILENT_E = "(?=[^aeiou]e[sd]?$)"; // as in "place" and "five"

// At each place in a word, the first spelling that matches is taken.
const SPELLINGS = Object.entries({
  "eigh|a[iy]|ey": "EY", "igh|(?<=^[^aeiou]+)y$": "AY", "e[ea]|ie|y$|(?<=^[^aeiou]+)e$": "IY",
  "oo|ue|ew": "UW", "our|or": "AO R", "o[uw]": "AW", "oa|o$": "OW", "o[iy]": "AO IY", "a[uw]": "AO",
  "ar": "AA R", "[eiu]r": "AH R", "e$": "",
  [`a${SILENT_E}`]: "EY", [`i${SILENT_E}`]: "AY", [`o${SILENT_E}`]: "OW", [`u${SILENT_E}`]: "UW",
  a: "AE", e: "EH", i: "IH", o: "AA", u: "AH",
  "t?ch|sh|ti(?=on)": "CH", th: "TH", "ph|f+": "F", "wh?": "W", "^kn|ng|n+": "N", gh: "", qu: "K W", x: "K S",
  "c(?=[eiy])|s+": "S", "c?k|[cq]": "K", "j|g(?=e$)": "JH", h: "HH", y: "Y",
  "b+": "B", "d+": "D", "g+": "G", "l+": "L", "m+": "M", "p+": "P", "r+": "R", "t+": "T", "v+": "V", "z+": "Z",
});
const ANY_SPELLING = new RegExp(SPELLINGS.map(([spelling]) => `(${spelling})`).join("|"), "g");

export function pronounce(text) {
  const letters = text.toLowerCase().normalize("NFD").replace(/[\p{M}'’]/gu, "");
  const words = letters.replace(/\d/g, (digit) => ` ${DIGITS[digit]} `).match(/[a-z]+/g) ?? [];
  return words.map((word) => WORDS.get(word) ?? soundOut(word)).join(" · ");
}

function soundOut(word) {
  const sounds = [...word.matchAll(ANY_SPELLING)].map((match) => SPELLINGS[match.slice(1).findIndex(Boolean)][1]);
  return sounds.filter(Boolean).join(" ");
}
