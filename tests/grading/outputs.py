"""What a notebook showed when it ran."""

from labkit.checks.notices import MIME


def outputs_of(ran):
    return [output for cell in ran.cells for output in cell.get("outputs", [])]


def notices(outputs):
    return [output.data[MIME]["kind"] for output in outputs if MIME in output.get("data", {})]


def trouble(outputs):
    return [o for o in outputs if o.output_type == "error" or o.get("name") == "stderr"]
