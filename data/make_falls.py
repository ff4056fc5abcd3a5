"""Invents the `falls` dataset: jolts that a wristband has recorded, a few of which were falls.

python data/make_falls.py > data/fnnlab_data/falls.csv
"""

import sys

import numpy as np

PEOPLE = {"student": range(1, 36), "senior": range(36, 51)}
# Who, what, how often; mean and deviation of the impact in g, and of the stillness after it.
EVENTS = [
    ("student", "ok", 390, (2.0, 0.6), (5, 4)),  # everyday knocks
    ("student", "ok", 160, (4.6, 1.1), (4, 4)),  # sport
    ("student", "ok", 100, (2.9, 0.7), (24, 7)),  # onto the sofa
    ("student", "fall", 50, (5.3, 0.9), (20, 8)),
    ("senior", "ok", 210, (1.7, 0.4), (9, 6)),
    ("senior", "ok", 60, (1.5, 0.35), (45, 12)),  # into the armchair
    ("senior", "fall", 30, (2.8, 0.5), (50, 9)),  # softer, and they stay down for longer
]


def draw() -> str:
    random, lines = np.random.default_rng(7), []
    for group, event, count, impact, stillness in EVENTS:
        for _ in range(count):
            g, seconds = 1 + abs(random.normal(*impact) - 1), abs(random.normal(*stillness))
            helped = "yes" if event == "fall" else "no"  # which is known only afterwards
            person = random.choice(PEOPLE[group])
            lines.append(f"{person},{group},{g:.1f},{seconds:.0f},{helped},{event}\n")
    shuffled = (lines[at] for at in random.permutation(len(lines)))
    return "person,group,impact_g,still_s,help_came,event\n" + "".join(shuffled)


if __name__ == "__main__":
    sys.stdout.write(draw())
