"""Put each student's total in the instructor's own sheet, and say what changed."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from autograder.platforms import late_policy
from autograder.platforms.common import NO_ROW, Match, Remark, Sheet
from autograder.results.account import Account, Statement
from autograder.results.records import ATTENTION
from autograder.results.reports.summary import section
from autograder.spreadsheets import Row, number, quantity
from autograder.students import Origin, folded
from labkit.errors import InputError
from labkit.files import write

NO_WORK = "Left as they were: no work of theirs counts in these results"
UNCLEAR = "NOT filled in: it is not clear which work belongs in their row"
KEPT = (
    "NOT filled in: the sheet has a higher grade, and their total here is not final. If another "
    "copy of the results has their other marks, take in its marks.csv with `autograder marks --add`"
)
NOT_FINAL = "NOT filled in: their total is not final (--partial fills it in as it stands)"
PARTIAL = "INCOMPLETE, and filled in because of --partial. An answer with no mark counts as 0"
COMMENT = "Marks by exercise: "
PART = r"\w+ (?:[\d.]+/[\d.]+|not marked yet)|adjusted by [-+][\d.]+%?"
OUR_COMMENT = re.compile(rf"(?:<p>)?{COMMENT}(?:{PART})(?:, (?:{PART}))*(?:</p>)?")
"""Once a person has added a word, the comment is theirs."""

Claim = tuple[Statement, Match]


class Upload:
    """One column of one sheet, filled in with the sum of these labs."""

    def __init__(
        self, account: Account, sheet: Sheet, labs: list[str], points: str | None, partial: bool
    ) -> None:
        self.account, self.sheet, self.labs, self.partial = account, sheet, labs, partial
        self._refuse_another_labs_column()
        self.most = round(sum(map(account.max_total, labs)), 2)
        self.factor = _factor(sheet.maximum, self.most, points)
        self.told: dict[str, list[str]] = defaultdict(list)
        """The lines under each title."""
        self.filled: list[tuple[Row, list[Statement]]] = []
        self.waiting: set[str] = set()
        """The keys of the students whose total is not final."""
        self.ids: dict[tuple[str, str], str] = {}
        """By key and lab, the id of each partner that the platform will read as a person's."""
        self.claims = list(self._matches())
        rows = list(self._rows())
        self._refuse_lost_extensions()
        in_person = {
            (each.key, each.lab)
            for each, match in self.claims
            if not match.is_group and match.rows == sheet.ids.get(each.record.origin.id)
        }
        for who, row, statements in rows:
            for each in (each for each in statements if (each.record.key, each.lab) in in_person):
                self.ids[each.key, each.lab] = sheet.id_of(row)
            for title, detail in self._fill(row, statements):
                self.told[title].append(f"{who}: {detail}" if detail else who)
        if sheet.SHARED_GRADES:
            self.told[sheet.SHARED_GRADES] += self._unequal_partners(rows)

    def save(self, path: Path) -> Iterator[str]:
        """Write the upload, and say all that the instructor must know about it."""
        sheet = self.sheet
        write(path, sheet.saved())
        scaled = f", times {self.factor:.4g}" if self.factor != 1 else ""
        yield (
            f"Filled in {sheet.header[sheet.place]!r} for {len(self.filled)} of the sheet's "
            f"{len(sheet.students)} students: {' + '.join(self.labs)}, out of {self.most:g}"
            f"{scaled}. The other rows are as they were."
        )
        if not sheet.maximum:
            yield f"The sheet gives no maximum for that column. Check that it is {self.most:g}."
        if sheet.table.note:
            yield sheet.table.note
        if others := [repr(sheet.header[place]) for place in sorted(sheet.left_out())]:
            yield f"The upload leaves out {', '.join(others)}, so that it changes nothing there."
        for title in sorted(self.told, key=lambda title: (not title[:3].isupper(), title)):
            yield from section(title, self.told[title])
        advice = sheet.ADVICE.format(separator=sheet.separator)
        yield f"\nUpload {path}.\n{advice}" if self.filled else "\nThere is nothing to upload yet."

    def _rows(self) -> Iterator[tuple[str, Row, list[Statement]]]:
        """Each row that is in no doubt, with whom to call it and at most one statement a lab."""
        claims: dict[int, dict[str, list[Claim]]] = defaultdict(lambda: defaultdict(list))
        for statement, match in self.claims:
            if match.remark and self.told[match.remark][-1:] != [statement.student.label]:
                self.told[match.remark].append(statement.student.label)
            for position in match.rows:
                claims[position][statement.lab].append((statement, match))
        if not claims:
            raise InputError(
                "No graded student is in this sheet. Is it of another course or assignment? "
                + " ".join(f"{title}." for title in self.told if title != NO_ROW)
            )
        for position, row in enumerate(self.sheet.students):
            listed = f"{self.sheet.name_of(row)} ({self.sheet.id_of(row)})"
            best = [claim for rivals in claims[position].values() for claim in _strongest(rivals)]
            labels = ", ".join(dict.fromkeys(statement.student.label for statement, _ in best))
            if not best:
                self.told[NO_WORK].append(listed)
            elif len(best) > len(claims[position]) or not all(match.is_sure for _, match in best):
                self.told[UNCLEAR].append(f"{listed}: {labels}")
            else:
                in_group = any(match.is_group for _, match in best)
                yield f"{listed} in {labels}" if in_group else labels, row, [s for s, _ in best]

    def _has_ids_of(self, lab: str) -> bool:
        origins = self.account.roster.origins.values()
        return self.sheet.has_ids_of([own[lab] for own in origins if lab in own])

    def _refuse_another_labs_column(self) -> None:
        sheet, title = self.sheet, folded(self.sheet.assignments().get(self.sheet.place, ""))
        lacks_ids = not any(map(self._has_ids_of, self.labs))
        for lab in set() if sheet.is_asked else set(self.account.roster.labs) - set(self.labs):
            if title == folded(lab) or lacks_ids and self._has_ids_of(lab):
                raise InputError(
                    f"This sheet is of {lab}. Export the one of {' and '.join(self.labs)} or, to "
                    f"replace the grades of {lab}, add `--column {sheet.header[sheet.place]!r}`."
                )

    def _refuse_lost_extensions(self) -> None:
        """The sheet lists the whole class, so it tells a misspelled name from work yet to come."""
        for where, who, lab in self.account.remarks.unplaced:
            if lab in self.labs and lab in self.account.decisions.deadlines:
                taken = {
                    row for each, match in self.claims if each.lab == lab for row in match.rows
                }
                if not self.sheet.people.called(who) - taken:
                    raise InputError(
                        f"{where}: it is not clear whose extension this is. Write {who!r} as "
                        "grades.csv does or, if they have not handed in yet, as the sheet does."
                    )

    def _matches(self) -> Iterator[Claim]:
        work = [each for each in self.account if each.lab in (*self.labs, "")]
        has_ids = {lab: self._has_ids_of(lab) for lab in (*self.labs, "")}
        for each in work:
            origin, student = each.record.origin, each.student
            if not each.is_own:  # a partner's own name is not in the download
                origin = Origin(student.platform, student.name, student.platform_id)
            if origin.platform not in ("", self.sheet.PLATFORM):
                yield each, Match(remark=NO_ROW)
                continue
            # Someone whose name has changed may have the new one in another lab's download.
            names = [origin.name, *(o.name for o in self.account.roster.origins[each.key].values())]
            has_our_ids = each.is_own and has_ids[each.lab]
            found = [self.sheet.match(replace(origin, name=name), has_our_ids) for name in names]
            yield each, next((match for match in found if match.rows), found[0])

    def _fill(self, row: Row, statements: list[Statement]) -> Iterator[Remark]:
        """A lab with items dropped for one student is scaled up to what it is worth for all."""
        total = sum(
            each.total * self.account.max_total(each.lab) / each.max_total
            for each in statements
            if each.total and each.max_total
        )
        grade, old = round(total * self.factor, 2), quantity(row[self.sheet.place])
        if obstacle := self._obstacle(row, statements, grade):
            yield obstacle
            return
        self.filled.append((row, statements))
        if old != grade:
            self.sheet.enter(row, grade)
        if old is not None and old != grade:
            yield "LOWERED" if grade < old else "Raised", f"{old:g} -> {grade:g}"
        if self.sheet.maximum and grade > self.sheet.maximum:
            yield "Above the column's maximum", f"{grade:g}"
        if (column := self.sheet.comments()) is not None:
            if row[column] and not OUR_COMMENT.fullmatch(row[column]):
                yield "Their comment was written by a person, and stays as it was", ""
            else:
                row.cells[column] = _comment(statements)
        yield from self.sheet.remarks(row)
        yield from self._remarks(row, statements)

    def _obstacle(self, row: Row, statements: list[Statement], grade: float) -> Remark | None:
        cell, work = row[self.sheet.place], [each for each in statements if each.lab]
        if not re.fullmatch(self.sheet.UNGRADED, cell.lower()) and quantity(cell) is None:
            return "NOT filled in: their cell has text, such as EX for excused", repr(cell)
        if impossible := [words for each in work for words in each.impossible]:
            return "NOT filled in: a mark must be corrected", "; ".join(impossible)
        if not work or any(each.total is None and not each.entries for each in work):
            return "NOT filled in: their work could not be graded", ""
        if all(each.total is None for each in work):
            return "NOT filled in: nothing of theirs is marked yet", ""
        if (waiting := self._waits_for(row, statements)) and not self.partial:
            self.waiting |= {each.key for each in statements}
            return NOT_FINAL, waiting
        if grade < (quantity(cell) or 0) and (waiting or len(work) < len(self.labs)):
            return KEPT, f"{cell} stays, and the total here is {grade:g}"
        return self.sheet.refusal(row, grade)

    def _waits_for(self, row: Row, statements: list[Statement]) -> str:
        """Why the total is not final. Empty if it is."""
        missing = set(self.labs) - {each.lab for each in statements}
        causes = [why_not_final(each) for each in statements if each.lab or missing]
        causes += [
            f"their {each.lab} may be that of {each.student.label}, who has no row"
            for each, match in self.claims
            if each.lab in missing and not match.rows
        ][:1]
        if said := self.sheet.unsubmitted(row):
            causes.append(f"the sheet says {said!r}")
        return "; ".join(filter(None, causes))

    def _unequal_partners(self, rows: list[tuple[str, Row, list[Statement]]]) -> list[str]:
        teams: dict[tuple[str, ...], dict[str, str]] = defaultdict(dict)
        for who, row, statements in rows:
            for each in statements:
                teams[each.record.key, each.lab][who] = row[self.sheet.place] or "no grade"
        unequal = (team.items() for team in teams.values() if len(set(team.values())) > 1)
        return sorted({"; ".join(f"{who}: {grade}" for who, grade in team) for team in unequal})

    def _remarks(self, row: Row, statements: list[Statement]) -> Iterator[Remark]:
        if waiting := self._waits_for(row, statements):
            yield PARTIAL, waiting
        if missing := sorted(set(self.labs) - {each.lab for each in statements}):
            yield "Not handed in, and counted as 0", ", ".join(missing)
        for each in statements:
            lab = each.lab if len(self.labs) > 1 else ""
            if each.late and not each.adjustments:
                yield (
                    f"Late, with no points taken off. {late_policy(each.record.origin.platform)}",
                    lab,
                )
            for change in each.adjustments:
                yield "Adjusted", f"{lab} {change.written}, {change.reason}".strip()
            if each.lab and each.max_total != self.account.max_total(each.lab):
                scaled = f"{lab} {number(each.total)} of {number(each.max_total)}".strip()
                yield "Scaled up, because an item was dropped for them alone", scaled


def why_not_final(statement: Statement) -> str:
    if statement.status == ATTENTION:
        return f"needs attention: {statement.note}"
    return "" if statement.is_final else f"answers to mark: {statement.unmarked}"


def _strongest(rivals: list[Claim]) -> list[Claim]:
    """A student who is named in their own right goes before their group."""
    sure = [(statement, match) for statement, match in rivals if match.is_sure]
    return [(statement, match) for statement, match in sure if not match.is_group] or sure or rivals


def _comment(statements: list[Statement]) -> str:
    parts = [
        f"{entry.name} not marked yet"
        if entry.points is None
        else f"{entry.name} {number(entry.points)}/{number(entry.max_points)}"
        for statement in statements
        for entry in statement.entries
    ]
    changes = (each for statement in statements for each in statement.adjustments)
    parts += [f"adjusted by {each.written}" for each in changes if each.change]
    return COMMENT + ", ".join(parts) if parts else ""


def _factor(maximum: float | None, most: float, points: str | None) -> float:
    if points == "scaled" and not (maximum and most):
        raise InputError("The sheet gives no maximum for the column, so it cannot be scaled.")
    if not maximum or maximum == most or points == "raw":
        return 1
    if points is None:
        raise InputError(
            f"The column is out of {maximum:g}, and the work is out of {most:g}, written answers "
            "included. Add `--points scaled` to convert, or `--points raw` to keep the points."
        )
    return maximum / most
