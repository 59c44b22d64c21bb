"""Two steps that the course directory's `nbgrader_config.py` adds to the stock commands."""

import os
from pathlib import Path
from typing import Any

from nbformat import NotebookNode, v4
from nbgrader import preprocessors, utils
from nbgrader.converters import GenerateAssignment
from traitlets.config import Config

from autograder.course.marks import SEED_FILE, SEED_VARIABLE
from autograder.course.masters import ClearSolutions

Resources = dict[str, Any]


class RequirePoints(preprocessors.NbGraderPreprocessor):
    """A check earns the points that it returned, and none if it never got that far.

    Left alone, nbgrader gives full marks to a check with no output, and none to one that warns.
    """

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, index: int
    ) -> tuple[NotebookNode, Resources]:
        if cell.cell_type == "code" and utils.is_grade(cell):
            cell.outputs = [output for output in cell.outputs if output.get("name") != "stderr"]
            if not any(
                output.output_type in ("execute_result", "error") for output in cell.outputs
            ):
                cell.outputs.append(v4.new_output("error", ename="NotRun", evalue="", traceback=[]))
        return cell, resources


class HideTracebacks(preprocessors.NbGraderPreprocessor):
    """The traceback of a check that was interrupted quotes the hidden tests."""

    def preprocess_cell(
        self, cell: NotebookNode, resources: Resources, index: int
    ) -> tuple[NotebookNode, Resources]:
        if utils.is_grade(cell):
            for output in cell.get("outputs", []):
                if output.output_type == "error":
                    output.traceback = [f"The check did not finish ({output.ename})."]
        return cell, resources


def configure(config: Config) -> None:
    if (seed := Path(SEED_FILE)).exists():  # nbgrader runs in the course directory
        os.environ[SEED_VARIABLE] = seed.read_text(encoding="utf-8").strip()
    config.Execute.timeout = 120
    config.GenerateAssignment.preprocessors = [
        ClearSolutions if step is preprocessors.ClearSolutions else step
        for step in GenerateAssignment.preprocessors.default()
    ]
    config.Autograde.autograde_preprocessors.insert(1, RequirePoints)
    config.GenerateFeedback.preprocessors.prepend([preprocessors.ClearHiddenTests, HideTracebacks])
