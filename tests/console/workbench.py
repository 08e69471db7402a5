"""Small scenarios for the console, and short ways to read it."""

import marki
from marki.api.plans import plan_from
from marki.console.charts import charts

LETTERS = {
    "title": "Four letters",
    "data": {"generate": "letters", "classes": list("ABEX"), "copies": 3, "shift_cells": 1},
    "training": {"epochs": 5, "stop_when_clean": False},
}
FAULTY = LETTERS | {
    "potentiometers": {"decay_per_s": 0.001},
    "faults": [
        {"kind": "seized-motor", "at_s": 1.75, "for_s": 9, "fraction": 0.3},
        {"kind": "dimming-lamp", "at_s": 20, "for_s": 5, "brightness": 0.6},
        {"kind": "open-wiper", "after_training": True, "fraction": 0.2},
    ],
}
DIALLED = FAULTY | {"training": LETTERS["training"] | {"procedure": "lms", "dial_in": "lms"}}


def seat(console, tables):
    console.start(plan_from(tables))


def saved(hands):
    hands.save()
    run_store = hands.console.run_store
    return marki.load_run(run_store.find(run_store.runs()[0]))


def weights(console):
    return console.shown.weights_v


def logbook(console):
    console.session.find_stored_correction()
    return charts(console)["logbook"]
