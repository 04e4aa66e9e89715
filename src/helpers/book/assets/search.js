// Ranks the sections in PAGES by BM25, and lists each page's best with an excerpt.
// Stemmer and stopwords are Sphinx's.
(() => {
  const IGNORED = new Set([
    ...stopwords,
    ..."an can did do does from i me my s should use using you your".split(" "),
    ..."how what when where which why".split(" "),
  ]);
  const WORD = /[\p{L}\p{N}]+/gu;
  const [SATURATION, LENGTH_EFFECT] = [1.2, 0.6]; // BM25's k1 and b
  const [HEADING_WEIGHT, TITLE_WEIGHT, PHRASE_BONUS] = [2, 2, 0.5];
  const NOTEBOOK_WEIGHT = 0.5; // the executed notebooks repeat each other and the chapters
  const EXCERPT_LENGTH = 240;

  const stemmer = new Stemmer();
  const known = new Map();
  const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

  // "FourPeaks" is found by "four peaks" too.
  function stemsOfWord(word) {
    if (!known.has(word)) {
      const forms = [...new Set([word, ...word.split(/(?<=\p{Ll})(?=\p{Lu})/u)])];
      const kept = forms.map((form) => form.toLowerCase()).filter((form) => !IGNORED.has(form));
      // The stemmer makes "ad" of "adding", and leaves "add".
      known.set(word, kept.map((form) => stemmer.stemWord(form).replace(/(\p{L})\1$/u, "$1")));
    }
    return known.get(word);
  }
  const stems = (text) => (text.match(WORD) ?? []).flatMap(stemsOfWord);

  const sections = Object.entries(PAGES).flatMap(([page, parts]) =>
    parts.map((part) => ({
      ...part,
      page,
      title: parts[0].heading,
      inTitle: stems(parts[0].heading),
      inHeading: stems(part.heading),
      inText: stems(part.text),
    })),
  );
  const meanLength = sum(sections.map((section) => section.inText.length)) / sections.length;
  const vocabulary = new Set([...known.values()].flat());

  // A word that the book lacks stands for those that begin with it.
  function termOf(stem) {
    const matches = vocabulary.has(stem) ? (s) => s === stem : (s) => s.startsWith(stem);
    const count = sections.filter((s) => s.inText.some(matches) || s.inHeading.some(matches)).length;
    return { matches, rarity: Math.log(1 + (sections.length - count + 0.5) / (count + 0.5)) };
  }

  function score(section, terms) {
    const { inText, inHeading, inTitle } = section;
    const damping = SATURATION * (1 + LENGTH_EFFECT * (inText.length / meanLength - 1));
    const share = (words, matches) => (words.some(matches) ? 0.5 + 0.5 / words.length : 0);
    const scores = terms.map(({ matches, rarity }) => {
      const count = inText.filter(matches).length;
      const body = (count * (SATURATION + 1)) / (count + damping);
      const heading = HEADING_WEIGHT * share(inHeading, matches);
      return rarity * (body + heading + TITLE_WEIGHT * share(inTitle, matches));
    });
    const hasPhrase = (words) =>
      words.some((_, at) => terms.every((term, i) => term.matches(words[at + i] ?? "")));
    const phrases = terms.length > 1 ? [inText, inHeading].filter(hasPhrase).length : 0;
    const found = scores.filter(Boolean).length / terms.length;
    const weight = section.page.startsWith("notebooks/") ? NOTEBOOK_WEIGHT : 1;
    return sum(scores) * found * (1 + PHRASE_BONUS * phrases) * weight;
  }

  // The stretch of text that holds most of the terms that the heading lacks, with all marked.
  function excerpt({ text, inHeading }, terms) {
    const hits = [...text.matchAll(WORD)].flatMap(({ 0: word, index }) => {
      const term = terms.find(({ matches }) => stemsOfWord(word).some(matches));
      return term ? [{ term, start: index, end: index + word.length }] : [];
    });
    const startOfWord = (at) => text.lastIndexOf(" ", Math.max(0, at)) + 1;
    const from = (start) => hits.filter((h) => h.start >= start && h.end <= start + EXCERPT_LENGTH);
    const wanted = terms.filter(({ matches }) => !inHeading.some(matches));
    const merit = (start) => wanted.filter((t) => from(start).some((h) => h.term === t)).length;
    const starts = hits.map((hit) => startOfWord(hit.start - EXCERPT_LENGTH / 4));
    let at = starts.reduce((best, start) => (merit(start) > merit(best) ? start : best), 0);
    const space = text.indexOf(" ", at + EXCERPT_LENGTH);
    const parts = [at ? "… " : ""];
    for (const { start, end } of from(at)) {
      const marked = element("span", { className: "highlighted" }, text.slice(start, end));
      parts.push(text.slice(at, start), marked);
      at = end;
    }
    parts.push(space < 0 ? text.slice(at) : `${text.slice(at, space)} …`);
    return element("p", { className: "context" }, ...parts);
  }

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  function search(query) {
    const terms = [...new Set(stems(query.toLowerCase()))].map(termOf);
    const scored = sections.map((section) => ({ ...section, score: score(section, terms) }));
    const best = new Map();
    for (const section of scored.filter((s) => s.score > 0).sort((a, b) => b.score - a.score)) {
      if (!best.has(section.page)) best.set(section.page, section);
    }
    return [...best.values()].map((section) => {
      const { page, id, title, heading } = section;
      const name = heading === title ? title : `${title} › ${heading}`;
      const link = element("a", { href: `${page}.html#${id}` }, name);
      return element("li", {}, link, excerpt(section, terms));
    });
  }

  const query = new URLSearchParams(location.search).get("q") ?? "";
  for (const field of document.querySelectorAll("input[name=q]")) field.value = query;
  document.querySelector(".bd-search-container input").focus();
  if (query.trim()) {
    const results = search(query);
    const count = results.length === 1 ? "1 page matches" : `${results.length || "No"} pages match`;
    document.querySelector("#search-results p").textContent = `${count}.`;
    document.querySelector("#search-results ul").append(...results);
  }
})();
