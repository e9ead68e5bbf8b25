// The server renders every screen. This sends decisions, swaps screens in place, and gives the buttons their keys.
const one = (selector, within = document) => within.querySelector(selector);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const peek = one("#peek");
const toast = one("#toast");
const TOAST_MS = 6000;
const WAITING_MS = 700;
let isBusy = false;
let toastTimer;

async function request(path, body) {
  const sent = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, sent).catch(() => {
    throw new Error("issuefold does not answer, so nothing was saved. Is `issuefold serve` still running?");
  });
  if (body && !response.ok) {
    const told = await response.json().catch(() => ({}));
    throw new Error(told.error ?? `The request failed (${response.status} ${response.statusText}).`);
  }
  return response;
}

async function fetched(path, body) {
  return new DOMParser().parseFromString(await (await request(path, body)).text(), "text/html");
}

function say(words, isFailure = false) {
  toast.textContent = words;
  toast.className = isFailure ? "failed" : "";
  toast.hidden = false;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (toast.hidden = true), TOAST_MS);
}

// One thing at a time: a key pressed meanwhile would answer a card that nobody has seen.
async function alone(work) {
  if (isBusy) return;
  isBusy = true;
  document.body.ariaBusy = "true";
  try {
    await work();
  } catch (error) {
    say(error.message, true);
  } finally {
    isBusy = false;
    document.body.ariaBusy = null;
  }
}

async function show(address) {
  const page = await fetched(address);
  const screen = one("#screen", page);
  if (!screen) throw new Error("That screen failed; the terminal says why.");
  one("#screen").replaceWith(screen);
  document.title = page.title;
  history.replaceState(null, "", address);
  if (screen.dataset.screen === "queue") scrollTo(0, 0);
  arrive();
}

function arrive() {
  const card = one("#card");
  if (card) history.replaceState(null, "", card.dataset.here);
  for (const time of all("time[datetime]")) {
    time.textContent = new Date(time.dateTime).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  }
  for (const listing of all(".side pre")) listing.scrollTop = (one("mark.is-error", listing)?.offsetTop ?? 0) - 24;
  if (!card) one("main mark.is-quote")?.scrollIntoView({ block: "center" });
  if (one("#task")) setTimeout(keepWaiting, WAITING_MS);
  showTogether();
}

async function keepWaiting() {
  const work = await request("/status").then((response) => response.json(), () => null);
  const isOver = work && (work.ready || work.failure || work.outlined !== (one("#task").dataset.outlined === "true"));
  // Swapping the screen would take away what is being typed.
  if (isOver && !document.activeElement.matches("input")) return alone(() => show(location.href));
  if (work) {
    const counts = work.total ? `: ${work.done.toLocaleString("en")} of ${work.total.toLocaleString("en")}` : "";
    one("#task").textContent = work.task + counts;
    if (work.total) one("progress").value = work.done / work.total;
    else one("progress").removeAttribute("value");
  }
  setTimeout(keepWaiting, WAITING_MS);
}

function ticks() {
  return {
    key: one("#card").dataset.ref,
    version: Number(one("#card").dataset.version),
    unticked: all("#card [type=checkbox][value]:not(:checked)").map((box) => box.value),
    canonical: one("#card [name=canonical]:checked")?.value,
    reply: one("#reply")?.value,
  };
}

// The brief comes after the pair, so that a large group does not hold up the next decision.
async function showTogether() {
  const place = one("#together");
  if (!place) return;
  const asked = (place.asked = ticks());
  place.ariaBusy = "true";
  const parts = await fetched("/together", asked).then((page) => page.body.childNodes, (error) => [error.message]);
  if (place.asked !== asked) return;
  place.lastElementChild.replaceChildren(...parts);
  place.ariaBusy = null;
}

async function decide(path, body, then) {
  const told = await request(path, body).then((response) => response.json(), async (error) => {
    // It may have been decided elsewhere.
    if (one("#card") && !one("#reply")) await show(location.href);
    throw error;
  });
  const address = new URL(then ?? location.href, location);
  if (path === "/undo" && address.pathname === "/") address.searchParams.set("key", told.decisions[0].ref);
  say(told.said);
  await show(address);
}

async function copy(field) {
  try {
    await navigator.clipboard.writeText(field.value);
  } catch {
    field.hidden = false;
    field.select();
    if (!document.execCommand("copy")) throw new Error("The browser would not copy it. It is selected; copy it by hand.");
  }
}

async function answer(button) {
  if (button.dataset.answer === "accept" && one("#reply")?.value) await copy(one("#reply"));
  await decide("/answer", { ...ticks(), answer: button.dataset.answer });
}

async function openSource(link) {
  const page = await fetched(link.href);
  peek.lastElementChild.replaceChildren(...one("main", page).childNodes);
  if (!peek.open) peek.showModal();
  peek.scrollTop = 0;
  one("mark.is-quote", peek)?.scrollIntoView({ block: "center" });
}

function nextCanonical() {
  const choices = all("#card [name=canonical]:enabled");
  const next = choices[(choices.findIndex((choice) => choice.checked) + 1) % choices.length];
  next.click();
  next.closest("li")?.scrollIntoView({ block: "nearest" });
}

const ACTIONS = {
  "[data-answer]": answer,
  "[data-post]": ({ dataset }) => decide(dataset.post, JSON.parse(dataset.body ?? "{}"), dataset.then),
  "[data-go]": (link) => show(link.href),
  "[data-peek]": openSource,
  "[data-copy]": ({ dataset }) => copy(document.getElementById(dataset.copy)).then(() => say("Copied as Markdown.")),
  "#swap": nextCanonical,
};

document.addEventListener("click", (event) => {
  if (event.target === peek) peek.close();
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  for (const [selector, act] of Object.entries(ACTIONS)) {
    const element = event.target.closest(selector);
    if (element) {
      event.preventDefault();
      alone(() => act(element));
    }
  }
});

document.addEventListener("change", ({ target }) => {
  if (!target.closest("#card .pair") || target.id === "reply") return;
  for (const row of all(".burst li")) {
    const [belongs, canonical] = all("input", row);
    if (target.id === "all") belongs.checked = target.checked;
    canonical.disabled = !belongs.checked;
    if (canonical.checked && canonical.disabled) all("#card [name=canonical]").at(-1).checked = true;
  }
  showTogether();
});

document.addEventListener("keydown", (event) => {
  if (event.target.matches("textarea, [type=search]")) {
    if (event.key === "Escape") event.target.blur();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) one("button.yes")?.click();
  } else if (peek.open || event.ctrlKey || event.metaKey || event.altKey) {
    return;
  } else if (event.key === "/") {
    event.preventDefault();
    one("[type=search]").select();
  } else {
    const control = all("[data-key]").find(({ dataset }) => dataset.key.split(" ").includes(event.key.toLowerCase()));
    // A held key may skip along, but never decide.
    if (control && (!event.repeat || control.matches("[data-go]"))) control.click();
  }
});

arrive();
