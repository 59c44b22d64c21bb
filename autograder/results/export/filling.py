"""Put each student's total in the instructor's own sheet, and say what changed."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from autograder.results.account import Account, Statement
from autograder.results.export import columns, moodle
from autograder.results.export.placing import placed
from autograder.results.export.sheets import Row, Sheet, quantity
from autograder.results.records import ATTENTION
from autograder.results.reports.summary import section
from autograder.spreadsheets import number
from autograder.students import MOODLE
from labkit.errors import InputError

KEPT = (
    "NOT filled in: the sheet has a higher grade, and their total here is not final. If another "
    "copy of the results has their other marks, take in its marks.csv with `autograder marks --add`"
)
INCOMPLETE = "INCOMPLETE: answers still to mark, which count as 0, or to mark again"


class Filling:
    """One column of one sheet, for the sum of these labs."""

    def __init__(
        self,
        account: Account,
        sheet: Sheet,
        labs: list[str],
        column: str | None,
        points: str | None,
    ) -> None:
        self.account, self.sheet, self.labs = account, sheet, labs
        self.place = columns.grade(sheet, column, labs)
        self.maximum = columns.maximum(sheet, self.place)
        self.most = round(sum(map(account.max_total, labs)), 2)
        self.factor = _factor(self.maximum, self.most, points)
        self.told: dict[str, list[str]] = defaultdict(list)
        """The lines under each title."""
        self.filled: list[tuple[str, Row]] = []
        self.participants: dict[tuple[str, str], str] = {}
        """The sheet's id for each student's key and lab."""

    def fill(self) -> None:
        comments = moodle.Comments(self.sheet, self.place)
        work = [each for each in self.account if each.lab in (*self.labs, "")]
        for who, platform_id, row, statements in placed(self.sheet, self.place, work, self.told):
            self.participants |= {(each.key, each.lab): platform_id for each in statements}
            grade = self._grade(statements)
            if obstacle := self._obstacle(row, statements, grade):
                remarks = [obstacle]
            else:
                remarks = [*self._remarks(row, statements, grade), *comments.add(row, statements)]
                if quantity(row[self.place]) != grade:
                    row[self.place] = number(grade).replace(".", self.sheet.decimal_sign)
                self.filled.append((who, row))
            for title, detail in remarks:
                self.told[title].append(f"{who}: {detail}" if detail else who)

    def save(self, path: Path) -> Iterator[str]:
        """Write the upload, and say all that the instructor must know about it."""
        sheet, others = self.sheet, columns.other_grades(self.sheet, self.place)
        sheet.save(path, without=others)
        scaled = f", times {self.factor:.4g}" if self.factor != 1 else ""
        yield (
            f"Filled in {sheet.header[self.place]!r} for {len(self.filled)} of the sheet's "
            f"{len(sheet.students)} students: {' + '.join(self.labs)}, out of {self.most:g}"
            f"{scaled}. The other rows are as they were."
        )
        if not self.maximum:
            yield f"The sheet gives no maximum for that column. Check that it is {self.most:g}."
        if sheet.source.note:
            yield sheet.source.note
        if sheet.upload_separator != sheet.separator:
            yield f"The upload has the separator {sheet.upload_separator!r}, for the platform."
        if others:
            titles = ", ".join(repr(sheet.header[place]) for place in sorted(others))
            yield f"The upload leaves out {titles}, so that it cannot undo a newer grade there."
        for title in sorted(self.told, key=lambda title: (not title[:3].isupper(), title)):
            yield from section(title, self.told[title])
        if sheet.platform == MOODLE:
            yield from moodle.advice(sheet, self.place, self.filled)
        yield f"\nUpload {path} to {sheet.platform.title()}."

    def _grade(self, statements: list[Statement]) -> float:
        """A lab with items dropped for one student is scaled up to what it is worth for all."""
        total = sum(
            each.total * self.account.max_total(each.lab) / each.max_total
            for each in statements
            if each.total and each.max_total
        )
        return round(total * self.factor, 2)

    def _obstacle(
        self, row: Row, statements: list[Statement], grade: float
    ) -> tuple[str, str] | None:
        cell, work = row[self.place].strip(), [each for each in statements if each.lab]
        if cell.casefold() == "ex":
            return "NOT filled in: the sheet has them as excused (EX)", ""
        if cell not in ("", "-") and quantity(cell) is None:
            return "NOT filled in: their cell holds something other than a number", repr(cell)
        if not work or any(each.total is None and not each.entries for each in work):
            return "NOT filled in: their work could not be graded", ""
        if all(each.total is None for each in work):
            return "NOT filled in: nothing of theirs is marked yet", ""
        if impossible := [words for each in work for words in each.impossible]:
            return "NOT filled in: a mark is impossible", "; ".join(impossible)
        if self.sheet.platform == MOODLE and (
            skip := moodle.skips(self.sheet, row, grade, self.maximum)
        ):
            return skip
        is_final = len(work) == len(self.labs) and not any(
            each.unmarked or each.status == ATTENTION for each in statements
        )
        if grade < (quantity(cell) or 0) and not is_final:
            return KEPT, f"{cell} stays, and the total here is {grade:g}"
        return None

    def _remarks(
        self, row: Row, statements: list[Statement], grade: float
    ) -> Iterator[tuple[str, str]]:
        if (old := quantity(row[self.place])) not in (None, grade):
            yield "LOWERED" if grade < (old or 0) else "Raised", f"{old:g} -> {grade:g}"
        if unmarked := sum(each.unmarked for each in statements):
            yield INCOMPLETE, str(unmarked)
        if missing := sorted(set(self.labs) - {each.lab for each in statements}):
            yield "Not handed in, and counted as 0", ", ".join(missing)
        if self.maximum and grade > self.maximum:
            yield "Above the column's maximum", f"{grade:g}"
        if self.sheet.platform == MOODLE:
            yield from moodle.status(self.sheet, row)
        for each in statements:
            lab = each.lab if len(self.labs) > 1 else ""
            if each.late and not each.adjustments:
                yield "Late, with no points taken off", lab
            for change in each.adjustments:
                yield "Adjusted", f"{lab} {change.written}, {change.reason}".strip()
            if each.lab and each.max_total != self.account.max_total(each.lab):
                scaled = f"{lab} {number(each.total)} of {number(each.max_total)}".strip()
                yield "Scaled up, because an item was dropped for them alone", scaled
            if each.status == ATTENTION:
                yield "Filled in, but needs your attention", each.note


def _factor(maximum: float | None, most: float, points: str | None) -> float:
    if points == "scaled" and not (maximum and most):
        raise InputError(
            "The sheet does not say what the column is out of, so it cannot be scaled."
        )
    if not maximum or maximum == most or points == "raw":
        return 1
    if points is None:
        raise InputError(
            f"The column is out of {maximum:g}, and the work is out of {most:g}, written answers "
            "included. Add `--points scaled` to convert, or `--points raw` to keep the points."
        )
    return maximum / most
