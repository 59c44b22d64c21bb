// What the keys and the mouse do.

store.load();
store.set("opened", Date.now()); // to learn at once whether this browser keeps anything
let current =
  answers.find((answer) => answer.id === store.get("place")) ??
  answers.find((answer) => !isMarked(answer)) ??
  answers[0];
const TYPING_PAUSE = 1000; // milliseconds
const steps = []; // for each change, the answer and the mark that it had before
let lastField = null; // all that is typed into a field in one go is one step
let lastKey = null;
let keysInARow = []; // since the last pause: each key, and how things stood before it

function go(answer) {
  if (!answer) return;
  keepComment(current);
  current = answer;
  store.set("place", answer.id);
  document.activeElement.blur();
  show(answer);
}

const neighbour = (step) => answers[answers.indexOf(current) + step];

function change(changes, field = null) {
  if (!field || field !== lastField) steps.push({ answer: current, mark: markOf(current) });
  lastField = field;
  enter(current, changes);
  showMark(current);
}

function undo() {
  if (!steps.length) return say("There is nothing to undo.");
  goBack({ count: steps.length - 1, answer: steps.at(-1).answer });
  say("The last change is undone.", true);
}

/** Undo all but the first `count` steps, and show that answer. */
function goBack({ count, answer }) {
  for (const step of steps.splice(count).reverse()) enter(step.answer, step.mark);
  go(answer);
}

/** Someone who types words without pressing C means a comment, and not the commands S and A. */
function startComment(key) {
  const letters = keysInARow.slice(keysInARow.findLastIndex((k) => !/^\p{L}$/u.test(k.key)) + 1);
  if (key === " " && !letters.length) return;
  if (letters.length) goBack(letters[0]);
  const words = [markOf(current).comment, letters.map((k) => k.key).join("") + key];
  $("comment").focus();
  change({ comment: words.filter(Boolean).join(" ") }, $("comment"));
}

function toggle(number) {
  const { met } = markOf(current);
  if (number > current.question.criteria.length) {
    return say(`There is no criterion ${number}. To type a mark, press M.`);
  }
  const now = met.includes(number) ? met.filter((n) => n !== number) : [...met, number];
  change(ticked(current.question, now));
}

/** Someone who types 1,5 means a mark, and not the criteria 1 and 5. */
function startDecimal() {
  const digit = /^\d$/.test(lastKey?.key) ? lastKey : null;
  if (digit) goBack(digit);
  $("points").focus();
  change({ typed: `${digit?.key ?? 0}.` }, $("points"));
}

function giveAll() {
  const { criteria, points } = current.question;
  change({ met: criteria.map((_, index) => index + 1), typed: String(points) });
}

function repeatLast() {
  const last = neighbour(-1);
  if (last?.question !== current.question || !isMarked(last)) {
    return say("The answer before this one has no mark to repeat.");
  }
  const { typed, met, comment } = markOf(last);
  change({ typed, met, comment });
}

function repeatEarlier() {
  if (current.earlier?.points == null) return say("This answer has no earlier mark.");
  const { points, met, comment } = current.earlier;
  change({ typed: String(points), met, comment });
}

/** Add a comment to what is there, or take it out again. */
function reuse(comment) {
  if (!comment) return;
  const own = markOf(current).comment;
  const next = own.includes(comment) ? own.replace(comment, "") : `${own} ${comment}`;
  change({ comment: next.trim() });
}

function nextUnmarked() {
  const place = answers.indexOf(current) + 1;
  const found = [...answers.slice(place), ...answers.slice(0, place)].find((a) => !isMarked(a));
  go(found ?? current);
  if (!found) say("Every answer is marked. Press Save marks, and send the file to the instructor.", true);
}

function next() {
  if (isMarked(current)) return neighbour(1) ? go(neighbour(1)) : nextUnmarked();
  if (!markOf(current).typed.trim()) say("Give a mark first: 0 is no points. Or skip this answer with →.");
}

function enlarge() {
  document.body.classList.toggle("enlarged");
  fitAll();
}

function readOthers() {
  document.body.classList.toggle("reading");
  fitAll();
}

function save() {
  const marker = $("marker").value.trim() || `marker ${data.number}`;
  download(`marks-${data.number}.csv`, csv(marker));
  store.set("saved", Date.now());
  showMark(current);
  const left = answers.filter((answer) => !isMarked(answer)).length;
  const rest = left ? `Still to mark: ${left}.` : "Send it to the instructor.";
  say(`All your marks so far are in marks-${data.number}.csv, in your downloads. ${rest}`, true);
}

const KEYS = {
  a: giveAll,
  s: repeatLast,
  e: repeatEarlier,
  o: readOthers,
  backspace: undo,
  m: () => $("points").select(),
  c: () => $("comment").focus(),
  u: nextUnmarked,
  z: enlarge,
  ".": startDecimal,
  ",": startDecimal,
  enter: next,
  arrowleft: () => go(neighbour(-1)),
  arrowright: () => go(neighbour(1)),
  arrowup: () => $("answer").scrollBy(0, -120),
  arrowdown: () => $("answer").scrollBy(0, 120),
};

const digitOf = ({ key, code }) => (/^\d$/.test(key) ? key : /^Digit(\d)$/.exec(code)?.[1]);

/** What a key does outside the text fields. Its place counts where its letter is not Latin. */
function actionOf(event) {
  const digit = digitOf(event);
  if (digit === undefined) {
    const isLatin = /^[\x20-\x7e]+$/.test(event.key);
    const command = KEYS[(isLatin ? event.key : event.code.replace("Key", "")).toLowerCase()];
    const isSpace = event.key === " " && !event.target.matches("button, input, summary");
    const isText = isSpace || (/^\p{L}$/u.test(event.key) && (event.shiftKey || !command));
    return isText ? () => startComment(event.key) : command;
  }
  if (event.shiftKey) return () => reuse(commentsFor(current.question)[digit - 1]);
  if (current.question.criteria.length && digit !== "0") return () => toggle(Number(digit));
  return () => {
    if (!current.question.criteria.length) $("points").focus();
    change({ met: [], typed: digit });
  };
}

function actionInField({ key, shiftKey, target }) {
  if (key === "Escape" || (key === "Enter" && target === $("marker"))) return () => target.blur();
  if (key !== "Enter" || shiftKey) return undefined;
  return () => {
    if (target === $("comment")) target.blur();
    next();
  };
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || event.altKey) return;
  let action;
  // In the comment, the browser's own undo is the finer one.
  if (event.ctrlKey || event.metaKey) action = { s: save, z: target !== $("comment") && undo }[key];
  else if (target.matches("textarea, input:not([type=checkbox])")) action = actionInField(event);
  else if (!target.matches("select") && !(target.matches("button") && key === "Enter")) {
    action = actionOf(event);
  }
  if (!action) return;
  event.preventDefault();
  if (event.timeStamp - lastKey?.time > TYPING_PAUSE) keysInARow = [];
  const before = { count: steps.length, answer: current, time: event.timeStamp };
  if (!event.repeat || key.startsWith("Arrow")) action();
  lastKey = { key: digitOf(event) ?? key, ...before };
  keysInARow.push(lastKey);
});

// Another field, or the mouse, starts something new.
document.addEventListener("focusout", () => (lastField = null));
document.addEventListener("pointerdown", () => {
  lastKey = null;
  keysInARow = [];
});

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button");
  if (button && detail) button.blur(); // after the mouse, Enter means "next" again
  if (button?.parentElement === $("comments")) reuse(button.value);
  else if (target.closest("#charts, .folded")) enlarge();
  else if (target.matches("#answer img")) target.classList.toggle("enlarged");
});

$("criteria").onchange = (event) => toggle(Number(event.target.value));
$("comments").onchange = (event) => reuse(event.target.value);
$("points").oninput = () => change({ typed: $("points").value }, $("points"));
$("comment").oninput = () => change({ comment: $("comment").value }, $("comment"));
$("marker").oninput = () => store.set("marker", $("marker").value);
$("previous").onclick = KEYS.arrowleft;
$("next").onclick = next;
$("undo").onclick = undo;
$("read").onclick = readOthers;
$("save").onclick = save;
$("questions").onchange = () => {
  const question = data.questions[$("questions").selectedIndex];
  go(question.answers.find((answer) => !isMarked(answer)) ?? question.answers[0]);
};

addEventListener("resize", fitAll);
$("answer").addEventListener("load", fitAll, true); // a picture takes its room when it has loaded
addEventListener("storage", (event) => {
  store.read(event.key);
  showMark(current);
});
addEventListener("beforeunload", (event) => {
  if (!store.works && unsavedCount()) event.preventDefault();
});

$("marker").value = store.get("marker") ?? "";
show(current);
