const search = document.getElementById("search");

for (const section of document.querySelectorAll("section[data-page]")) {
  const page = Number(section.dataset.page);
  const kind = section.querySelector("select");
  const more = section.querySelector("button");
  const cards = [...section.querySelectorAll("article")].map((element) => ({
    element,
    text: element.textContent.toLowerCase(),
    kinds: ["", ...element.dataset.kind.split(",")],
  }));
  let limit = page;

  // Only a page of cards is laid out at a time, which keeps thousands of them quick.
  const show = (count) => {
    limit = count;
    const words = search.value.toLowerCase().split(/\s+/);
    let found = 0;
    for (const card of cards) {
      const fits = card.kinds.includes(kind.value) && words.every((word) => card.text.includes(word));
      card.element.hidden = !fits || ++found > limit;
    }
    const all = cards.length.toLocaleString("en");
    section.querySelector(".count").textContent = found === cards.length ? all : `${found} of ${all}`;
    section.querySelector(".empty").hidden = found > 0;
    more.hidden = found <= limit;
    more.textContent = `Show more (${found - limit} left)`;
  };

  search.addEventListener("input", () => show(page));
  kind.addEventListener("change", () => show(page));
  more.addEventListener("click", () => show(limit + 50));
  show(page);
}

// The charts would stand between the two lists of results.
search.addEventListener("input", () => document.getElementById("trends")?.toggleAttribute("hidden", search.value !== ""));

document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
