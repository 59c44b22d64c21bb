// Showing one answer. All HTML in `data` was made safe by `rendering.rendered`; the rest is text.

const LARGEST_FONT = 15;
const SMALLEST_FONT = 11;
const COMMENT_KEYS = 7;
const TABLE_COLUMNS = 82;

const $ = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function say(message, isGood = false) {
  const unsafe = "This browser does not keep your marks. Press Save marks before you close the page.";
  $("message").textContent = message || (store.works ? "" : unsafe);
  $("message").className = isGood ? "good" : "";
}

function download(name, content) {
  // With this type, a browser saves a student's file and never opens it as a page.
  const href = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href, download: name }).click();
}

function show(answer) {
  const { question } = answer;
  $("question").innerHTML = question.question;
  $("model-answer").innerHTML = question.modelAnswer;
  $("note").innerHTML = question.note;
  $("most").textContent = question.points;
  $("student").textContent = answer.student;
  $("place").textContent = `answer ${question.answers.indexOf(answer) + 1} of ${question.answers.length}`;
  $("criteria").replaceChildren(...question.criteria.map((c, i) => criterionLine(c, i + 1, answer)));
  showAnswer(answer);
  showEarlier(answer);
  showOtherWriting(answer);
  showOutputs(answer);
  showMark(answer);
  fitAll();
}

function criterionLine(criterion, number, { earlier }) {
  return element(
    "label",
    {},
    element("kbd", {}, number),
    element("input", { type: "checkbox", value: number }),
    element("div", { innerHTML: criterion.text }),
    element("small", { className: "earlier" }, earlier?.met.includes(number) ? "✓ earlier" : ""),
    element("small", {}, `${Number(criterion.points.toFixed(2))} pt`),
  );
}

const remark = (...parts) => element("p", { className: "remark" }, ...parts);
const prose = (html) => element("div", { innerHTML: html });

function showAnswer(answer) {
  const parts = [answer.text ? prose(answer.text) : remark("The answer's cell is blank.")];
  if (answer.files.length) {
    parts.push(remark("The student also handed in:"), ...answer.files.map(handedIn));
  }
  if (answer.elsewhere.length) {
    parts.push(remark("Outside the answer's cell, the student wrote:"), ...answer.elsewhere.map(prose));
  }
  if (parts.some((part) => part.querySelector("mark"))) {
    const why = " is not in their own output. They may have calculated it, or read it from a chart.";
    parts.push(remark(element("mark", {}, "A highlighted figure"), why));
  }
  if (answer.earlier) parts.push(...changesSince(answer.earlier));
  $("answer").replaceChildren(...parts);
  $("answer").scrollTop = 0;
}

function changesSince({ changes, direction }) {
  if (!changes.length) return [remark("The version that was marked earlier is not stored.")];
  if (changes.every(([tag]) => tag === "span")) {
    return [remark("These words are as before. Their model card or their other writing has changed.")];
  }
  const words = changes.flatMap(([tag, text]) => [element(tag, {}, text), " "]);
  return [
    remark("Since it was marked: ", element("del", {}, "taken out"), " ", element("ins", {}, "added")),
    element("p", { id: "changes", dir: direction }, ...words),
  ];
}

function showEarlier({ earlier, question }) {
  $("earlier").hidden = earlier?.points == null;
  if ($("earlier").hidden) return;
  $("earlier-mark").textContent = `${earlier.points} of ${question.points}, from ${earlier.marker}`;
  $("earlier-comment").textContent = [...earlier.reworded.map((text) => `✓ ${text}`), earlier.comment].join("\n");
}

/** Open at once where the mark may depend on it: a note such as the problem card, a card, no answer. */
function showOtherWriting(answer) {
  const others = data.writing[answer.notebook].filter(([item]) => item !== answer.question.item);
  const title = (item) => remark(item ? `Their answer to ${item}` : "Outside the answers");
  $("writing").replaceChildren(...others.flatMap(([item, html]) => [title(item), prose(html)]));
  $("writing").scrollTop = 0;
  $("others").hidden = !others.length;
  const isNeeded = !answer.text || answer.cardRows.length > 0 || others.some(([item]) => !item);
  document.body.classList.toggle("with-others", isNeeded && others.length > 0);
}

function handedIn({ name, digest }) {
  const content = data.files[digest];
  if (content === null) return element("p", {}, `${name}, which the instructor has.`);
  const onclick = () => download(name, Uint8Array.from(atob(content), (c) => c.charCodeAt(0)));
  return element("p", {}, element("button", { onclick }, `Download ${name}`));
}

function showOutputs(answer) {
  const alt = "A chart from the student's notebook";
  const charts = answer.charts.map((digest) => element("img", { src: data.charts[digest], alt }));
  const printed = answer.printed.map(printedOutput);
  printed.unshift(...answer.cardRows.flatMap((html) => [remark("The computed rows of their card"), prose(html)]));
  if (!charts.length && !printed.length) {
    printed.push(element("p", {}, "The student's notebook has no saved output for this step."));
  }
  $("charts").replaceChildren(...charts);
  $("printed").replaceChildren(...printed);
  $("printed").scrollTop = 0;
}

/** Every second part is a figure that the answer quotes. Only long lines may wrap. */
function printedOutput(parts) {
  const isTable = parts.join("").split("\n").every((line) => line.length <= TABLE_COLUMNS);
  const pieces = parts.map((part, index) => (index % 2 ? element("b", {}, part) : part));
  return element("pre", { className: isTable ? "table" : "" }, ...pieces);
}

function showMark(answer) {
  const mark = markOf(answer);
  for (const box of $("criteria").querySelectorAll("input")) {
    box.checked = mark.met.includes(Number(box.value));
  }
  // Setting a field to what it holds would move the cursor.
  if ($("points").value !== mark.typed) $("points").value = mark.typed;
  if ($("comment").value !== mark.comment) $("comment").value = mark.comment;
  const isImpossible = mark.typed.trim() !== "" && mark.points === null;
  $("points").setAttribute("aria-invalid", isImpossible);
  say(isImpossible ? `A mark is a number from 0 to ${answer.question.points}, such as 1 or 0.5.` : "");
  showComments(answer.question);
  showProgress(answer.question);
}

/** The first comments have a key each, and the others are in a list. */
function showComments(question) {
  const comments = commentsFor(question);
  const shown = comments.slice(0, COMMENT_KEYS).map((comment, index) => {
    const key = element("kbd", {}, `⇧${index + 1}`);
    return element("button", { value: comment, title: comment }, key, " ", comment);
  });
  if (comments.length > COMMENT_KEYS) {
    const options = comments.slice(COMMENT_KEYS).map((value) => element("option", { value }, value));
    const heading = element("option", { value: "" }, "More comments…");
    shown.push(element("select", { ariaLabel: "More comments" }, heading, ...options));
  }
  $("comments").replaceChildren(...shown);
}

function showProgress(current) {
  const counts = data.questions.map((question) => question.answers.filter(isMarked).length);
  const options = data.questions.map((question, index) => {
    const label = `${question.title} (${counts[index]} of ${question.answers.length})`;
    return element("option", { selected: question === current }, label);
  });
  const done = counts.reduce((total, count) => total + count, 0);
  const unsaved = unsavedCount();
  $("questions").replaceChildren(...options);
  Object.assign($("bar"), { max: answers.length, value: done });
  $("progress").textContent = `${done} of ${answers.length} marked`;
  $("save").textContent = unsaved ? `Save marks (${unsaved} new)` : "Save marks";
  $("save").classList.toggle("due", unsaved > 0);
}

const overflows = (pane) =>
  pane.scrollHeight > pane.clientHeight + 1 || pane.scrollWidth > pane.clientWidth + 1;

function fit(pane) {
  for (let size = LARGEST_FONT; size >= SMALLEST_FONT; size--) {
    pane.style.fontSize = `${size}px`;
    if (!overflows(pane)) return;
  }
}

/** Make the text as large as fits. If the output is still too long, fold what is quoted least. */
function fitAll() {
  const outputs = [...$("printed").querySelectorAll(":scope > pre")];
  outputs.forEach((output) => output.classList.remove("folded"));
  document.body.classList.remove("long-answer");
  $("answer").style.fontSize = `${SMALLEST_FONT + 1}px`;
  document.body.classList.toggle("long-answer", overflows($("answer")));
  document.querySelectorAll(".fits").forEach(fit);
  const quotes = (output) => output.querySelectorAll("b").length / output.offsetHeight;
  const tall = outputs.filter((output) => output.offsetHeight > 3 * SMALLEST_FONT);
  for (const output of tall.sort((a, b) => quotes(a) - quotes(b))) {
    if (overflows($("printed"))) output.classList.add("folded");
  }
  fit($("printed"));
}
