"""The helper that the labs import.

Data:     `orders`, `credit`, `personal`, `slack`, `weeks`, `course`
Models:   `models`, `metrics`, and `audit` for predictions of your own
Showing:  `display`, `tidy`, `plots`, `slider`, `card`
Checking: `checks`, `review`, `hand_in`

No notebook needs the rest: the `labkit` command (`cli`, `commands`), a student's own copies
(`work`), and what it shares with the grader (`errors`, `files`, `text`).
"""

__version__ = "2.0.0"
