"use strict";
// The marks: what is possible, keeping them in the browser, and the file that is sent back.

const data = JSON.parse(document.getElementById("data").textContent);
const answers = data.questions.flatMap((question) =>
  question.answers.map((answer) => Object.assign(answer, { question })),
);

// Each mark has a key of its own, so that two open tabs cannot undo each other's work.
const store = {
  prefix: `marks ${data.course} ${data.number} `,
  values: new Map(),
  works: true,

  load() {
    this.attempt(() => {
      for (const key of Object.keys(localStorage)) this.read(key);
    });
  },
  read(key) {
    if (key?.startsWith(this.prefix)) {
      this.values.set(key.slice(this.prefix.length), JSON.parse(localStorage.getItem(key)));
    }
  },
  get(name) {
    return this.values.get(name);
  },
  set(name, value) {
    this.values.set(name, value);
    this.attempt(() => localStorage.setItem(this.prefix + name, JSON.stringify(value)));
  },
  attempt(action) {
    try {
      action();
    } catch {
      this.works = false;
    }
  },
};

/** The number in `typed`, or null if it is not a mark from 0 to `most`. 1,5 is 1.5. */
function pointsIn(typed, most) {
  const isNumber = /^(\d+([.,]\d{0,2})?|[.,]\d{1,2})$/.test(typed.trim());
  const points = Number(typed.replace(",", "."));
  return isNumber && points <= most ? points : null;
}

/** What is entered for an answer. A mark for an earlier version, or other criteria, does not count. */
function markOf(answer) {
  const mark = store.get(answer.id);
  const { guide } = answer.question;
  const holds = mark?.version === answer.version && (mark.guide ?? guide) === guide;
  return holds ? mark : { typed: "", points: null, met: [], comment: "" };
}

function isMarked(answer) {
  return markOf(answer).points !== null;
}

function enter(answer, changes) {
  const { student, version, question } = answer;
  const mark = { ...markOf(answer), ...changes, student, version, time: Date.now() };
  mark.guide = question.guide;
  mark.points = pointsIn(mark.typed, question.points);
  store.set(answer.id, mark);
}

/** The mark for meeting the criteria with these numbers. With none, the answer has no mark. */
function ticked(question, met) {
  const sum = met.reduce((total, n) => total + question.criteria[n - 1].points, 0);
  const typed = met.length ? String(Math.round(sum * 100) / 100) : "";
  return { met: [...met].sort((a, b) => a - b), typed };
}

/** The comments in use for a question, oldest first, so that each keeps its key. */
function commentsFor(question) {
  const inUse = new Set(question.answers.map((answer) => markOf(answer).comment.trim()));
  const known = store.get(`comments ${question.title}`) ?? [];
  return known.filter((comment) => inUse.has(comment));
}

function keepComment(answer) {
  const { question } = answer;
  const comments = new Set([...commentsFor(question), markOf(answer).comment.trim()]);
  comments.delete("");
  store.set(`comments ${question.title}`, [...comments]);
}

/** Also the marks from an older page, for answers that a newer one gave to someone else. */
function marksToSend() {
  return data.waiting.map((id) => [id, store.get(id)]).filter(([, mark]) => mark?.points != null);
}

function unsavedCount() {
  return marksToSend().filter(([, mark]) => mark.time > (store.get("saved") ?? 0)).length;
}

function csv(marker) {
  const rows = marksToSend().map(([id, mark]) => {
    const [, lab, item] = id.split(" ");
    const { student, points, comment, met, version, guide = "" } = mark;
    return [student, lab, item, points, comment.trim(), marker, met.join("+"), version, guide];
  });
  const header = "student lab item points comment marker criteria version guide".split(" ");
  // The byte-order mark tells Excel that this is UTF-8.
  return "\ufeff" + [header, ...rows].map((row) => row.map(csvCell).join(",") + "\r\n").join("");
}

function csvCell(value) {
  const text = String(value).replace(/^(?=\s*[=+@-])/, "'"); // or a spreadsheet would run it
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
