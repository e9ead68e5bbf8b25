
// The box for a report that is not filed yet. It is served in one module with the script above.
const draft = one("#draft");
const pictures = [];

function dataAddress(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(new Error(`Cannot read ${file.name}.`));
    reader.readAsDataURL(file);
  });
}

async function examine() {
  const place = one("#examined");
  const asked = (place.asked = { words: draft.words.value, pictures: [...pictures] });
  place.ariaBusy = "true";
  const parts = await fetched("/examine", asked).then((page) => page.body.childNodes, (error) => [error.message]);
  if (place.asked !== asked) return;
  place.replaceChildren(...parts);
  place.ariaBusy = null;
}

async function attach(files) {
  for (const file of files) {
    if (pictures.length >= draft.dataset.most) throw new Error(`The limit is ${draft.dataset.most} screenshots.`);
    if (file.size > draft.dataset.bytes) throw new Error(`${file.name} is over the limit of ${draft.dataset.bytes / 1e6} MB.`);
    const address = await dataAddress(file);
    const picture = { name: file.name, data: address.split(",")[1] ?? "" };
    const button = Object.assign(document.createElement("button"), { type: "button", title: `Remove ${file.name}` });
    button.append(Object.assign(new Image(), { src: address, alt: file.name }));
    button.onclick = () => {
      pictures.splice(pictures.indexOf(picture), 1);
      button.remove();
      examine();
    };
    pictures.push(picture);
    one("#dropped").append(button);
  }
  examine();
}

function take(event, files) {
  draft.classList.remove("over");
  if (!files.length) return;
  event.preventDefault();
  attach([...files]).catch((error) => say(error.message, true));
}

if (draft) {
  draft.onsubmit = (event) => {
    event.preventDefault();
    examine();
  };
  one("[type=file]").onchange = (event) => {
    take(event, event.target.files);
    event.target.value = "";
  };
  document.addEventListener("paste", (event) => take(event, event.clipboardData.files));
  document.addEventListener("drop", (event) => take(event, event.dataTransfer.files));
  document.addEventListener("dragleave", () => draft.classList.remove("over"));
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    draft.classList.add("over");
  });
}
