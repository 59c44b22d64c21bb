import sys

import pytest

from labkit import course

# As when it is run as a script: `experiment` and `findings` are found beside each other.
sys.path.append(str(course.ROOT / "solutions"))


@pytest.fixture(scope="session")
def measured(real_orders):
    """The tables of the two examples, computed afresh from the real orders."""
    from findings import late_orders, thin_files

    return late_orders.tables(real_orders) | thin_files.tables()


@pytest.fixture(scope="session")
def everything(real_data):
    """Every table of the experiment. It runs the repair lab, so only slow tests use it."""
    import experiment

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABKIT_DATA", str(real_data))
        return experiment.measure()
