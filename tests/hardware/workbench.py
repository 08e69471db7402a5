"""Small machines on made-up slides."""

import numpy as np

from marki.settings.loading import load_scenario
from marki.stimuli.slides import Recipe, Slides, Stimuli
from marki.training.building import build_parts
from marki.training.trainer import Trainer

PERFECT = {"machine.ideal": True}


def stimuli_of(light, labels, framing="whole"):
    light, labels = np.asarray(light, np.uint8), np.asarray(labels)
    classes = [str(label) for label in range(max(labels.max() + 1, 2))]
    slides = Slides(light, labels, np.arange(len(labels)).astype(str))
    return Stimuli(Recipe(classes, framing, light.shape[1]), slides, None, [], {})


def speckles(count, side, classes=2, seed=0):
    """Slides of every shade of grey, so that many cells lie near their thresholds."""
    light = np.random.default_rng(seed).integers(256, size=(count, side, side))
    return stimuli_of(light, np.arange(count) % classes)


def trainer_for(stimuli, settings, **options):
    scenario = load_scenario({"camera": {"side_cells": stimuli.recipe.side}}, settings)
    return Trainer(scenario, stimuli, build_parts(scenario, stimuli), **options)
