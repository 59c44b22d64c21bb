// Ranks the sections in searchindex.js. One that is about a term beats one that only uses it.
(() => {
  const MOST_HITS = 30;
  const stemmer = new Stemmer(); // Sphinx's, for English, which expects American spelling
  const words = (text) =>
    (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) =>
      stemmer.stemWord(word.replace(/(?<=...)is(?=e[ds]?$|ation|ing)/, "iz")),
    );
  const joined = (text) => ` ${words(text).join(" ")} `;
  const squeezed = (text) => words(text.replace(/[^\p{L}\p{N}]/gu, "")).join("");
  for (const section of SECTIONS) {
    section.stems = [section.heading, section.terms, section.text].map(joined);
  }

  function score(section, query) {
    // The glossary says which section explains a term, under each of its names.
    if (section.names.some((name) => joined(name) === joined(query) || squeezed(name) === squeezed(query))) return 1000;
    const [wanted, phrase] = [words(query), joined(query).trimEnd()];
    const [heading, terms, text] = section.stems;
    const isNamed = section.names.some((name) => joined(name).includes(`${phrase} `));
    if (!isNamed && !wanted.every((word) => (heading + text).includes(` ${word}`))) return 0;
    const uses = text.split(phrase).length - 1;
    const about = heading.includes(phrase) ? 20 + (10 * phrase.length) / heading.length : 0;
    const named = 15 * isNamed + 8 * terms.includes(phrase) + 5 * heading.replace(/^ the\b/, "").startsWith(phrase);
    const points = 1 + about + named + 3 * (uses > 0) + Math.min(uses, 4);
    return section.lesson ? 1.6 * points : points;
  }

  function excerpt(text, wanted) {
    const at = Math.max(0, text.toLowerCase().indexOf(wanted[0]));
    const start = at < 90 ? 0 : text.indexOf(" ", at - 80) + 1;
    return (start ? "… " : "") + text.slice(start, start + 240) + (text[start + 240] ? " …" : "");
  }

  function show(query) {
    const wanted = words(query);
    const hits = SECTIONS.map((section) => [wanted.length && score(section, query), section])
      .filter(([points]) => points)
      .sort((a, b) => b[0] - a[0]);
    const items = hits.slice(0, MOST_HITS).map(([, section]) => {
      const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
      const item = make("li");
      item.append(
        make("a", { href: section.address, textContent: section.heading }),
        make("small", { textContent: section.page }),
        make("p", { textContent: excerpt(section.text, wanted) }),
      );
      return item;
    });
    document.getElementById("search-hits").replaceChildren(...items);
    const count = `${hits.length} section${hits.length === 1 ? "" : "s"}, the best first.`;
    const none = "No section has all of these words. Try fewer words, or the lesson's glossary.";
    document.getElementById("search-count").textContent = !wanted.length ? "" : hits.length ? count : none;
  }

  const box = document.querySelector(".search-again input");
  box.value = new URLSearchParams(location.search).get("q") ?? "";
  box.addEventListener("input", () => {
    history.replaceState(null, "", `?${new URLSearchParams({ q: box.value })}`); // for Back
    show(box.value);
  });
  show(box.value);
})();
