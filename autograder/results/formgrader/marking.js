// Left alone, formgrader turns a mark above the maximum into full marks, reads "1,5" as 15,
// and says nothing when a save fails.

function warn(view, words) {
  view.$warning?.remove();
  view.$warning = $('<div class="alert alert-danger not-saved" role="alert">').text(words);
  if (words) view.$el.find(".panel-heading").first().after(view.$warning);
}

function watchSaving(View, what) {
  const initialize = View.prototype.initialize;
  View.prototype.initialize = function () {
    // A field for numbers drops a typed comma before any script can see it.
    this.$el.find(".score, .extra-credit").attr({ type: "text", inputmode: "decimal" });
    initialize.call(this);
    this.listenTo(this.model, "sync", () => warn(this, ""));
    this.listenTo(this.model, "error", () =>
      warn(this, `This ${what} was NOT saved. Check that formgrader is running, and reload.`),
    );
  };
}

// null for an empty field, and NaN for anything but a number from 0 to `most`.
function typedMark(field, most) {
  const typed = field.val().trim().replace(",", ".");
  if (typed === "") return null;
  return /^(\d+\.?\d*|\.\d+)$/.test(typed) && Number(typed) <= most ? Number(typed) : NaN;
}

GradeUI.prototype.save = function () {
  const most = this.model.get("max_score");
  const marks = {
    manual_score: typedMark(this.$score, most),
    extra_credit: typedMark(this.$extra_credit, most),
  };
  if (Object.values(marks).some(Number.isNaN)) {
    warn(this, `This mark was NOT saved. Type a number from 0 to ${most}.`);
  } else {
    this.model.save(marks);
  }
};

watchSaving(GradeUI, "mark");
watchSaving(CommentUI, "comment");

addEventListener("beforeunload", (event) => {
  if ($(".not-saved").length) event.preventDefault();
});

$(async () => {
  const guides = await $.getJSON(`${base_url}/api/guides/${submission_id}`);
  for (const [question, page] of Object.entries(guides)) {
    $(document.getElementById(question))
      .closest(".nbgrader_cell")
      .find(".panel-footer")
      .prepend($('<div class="marking-guide">').html(page));
  }
});
