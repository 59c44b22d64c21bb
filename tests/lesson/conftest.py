import sys

import pytest

from labkit import course

# As when it is run as a script: `experiment` and `findings` are found beside each other.
sys.path.append(str(course.ROOT / "solutions"))


@pytest.fixture(scope="session")
def measured(real_data):
    """Every table of the experiment, computed afresh from the real orders."""
    import experiment

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LABKIT_DATA", str(real_data))
        return experiment.measure()
