import numpy as np
import pytest

from marki.settings.catalogue import imperfections
from marki.training.scoring import look, score
from tests.hardware.workbench import speckles, stimuli_of, trainer_for

SLIDES = speckles(30, 12, classes=3)


def trained(settings):
    trainer = trainer_for(SLIDES, settings)
    return trainer, list(trainer.tapes())


def test_forced_training_reinforces_the_right_answer_every_time():
    trainer, tapes = trained({"training.procedure": "forced", "training.epochs": 3})
    for tape in tapes:
        assert np.array_equal(tape.drive, 2 * np.eye(3)[SLIDES.train.labels[tape.slide]] - 1)
    assert trainer.simulation.corrections == 90


def test_spontaneous_training_reinforces_whatever_the_lamps_show():
    _, tapes = trained({"training.procedure": "spontaneous", "training.epochs": 3})
    for tape in tapes:
        assert np.array_equal(tape.drive, np.sign(tape.meter_v))


def test_a_meter_at_zero_is_a_dark_lamp_to_spontaneous_training():
    _, tapes = trained({"training.procedure": "spontaneous", "machine.ideal": True})
    assert not tapes[0].meter_v[0].any()
    assert (tapes[0].drive[0] == -1).all()


def test_a_meter_that_is_barely_right_is_corrected():
    _, tapes = trained({"training.margin_v": 2.0})
    meter_v, correction, slide = (
        np.concatenate([getattr(tape, column) for tape in tapes])
        for column in ("meter_v", "drive", "slide")
    )
    right_by_v = meter_v * (2 * np.eye(3)[SLIDES.train.labels[slide]] - 1)
    assert ((right_by_v > 0) & (right_by_v < 2)).any()
    assert np.array_equal(correction != 0, right_by_v < 2)


def test_the_pulse_shortens_and_machine_time_adds_up():
    settings = {"epochs": 3, "pulse_ms": 400, "final_pulse_share": 0.25, "exposure_ms": 300}
    trainer, tapes = trained({"training": settings})
    assert [set(tape.pulse_us) for tape in tapes] == [{400_000}, {200_000}, {100_000}]
    pulses_us = sum(tape.pulse_us[tape.drive.any(axis=1)].sum() for tape in tapes)
    assert trainer.simulation.now_us == 90 * 300_000 + pulses_us


@pytest.mark.parametrize("clean_epochs", [1, 3])
def test_training_stops_after_clean_epochs(clean_epochs):
    settings = {"machine.ideal": True, "training.epochs": 60, "training.clean_epochs": clean_epochs}
    _, tapes = trained(settings)
    assert [tape.drive.any() for tape in tapes[-clean_epochs - 1 :]] == [1] + [0] * clean_epochs
    never = {"training.stop_when_clean": False, "training.clean_epochs": 1}
    assert len(trained(settings | never)[1]) == 60


def test_a_fallible_trainer_errs_as_often_as_stated():
    _, tapes = trained({"training.trainer_error_share": 0.3, "training.epochs": 100})
    wrong = [tape.taught != SLIDES.train.labels[tape.slide] for tape in tapes]
    assert np.mean(wrong) == pytest.approx(0.3, abs=0.03)


def test_scoring_leaves_the_machine_alone():
    trainer, _ = trained({"training.epochs": 2, "potentiometers.decay_per_s": 0.01})
    before = {name: array.copy() for name, array in trainer.simulation.state().items()}
    score(trainer)
    np.testing.assert_equal(trainer.simulation.state(), before)


def test_a_fault_after_training_spoils_the_score_and_not_the_learning():
    sound, broken = (
        trainer_for(SLIDES, {}),
        trainer_for(
            SLIDES, {"faults": [{"kind": "dead-photocell", "fraction": 1, "after_training": True}]}
        ),
    )
    sound.train()
    broken.train()
    assert score(sound)[0]["weights_sha256"] == score(broken)[0]["weights_sha256"]
    assert score(sound)[0]["train_accuracy"] > 0.9 > 0.5 > score(broken)[0]["train_accuracy"]


@pytest.mark.parametrize(("key", "off"), imperfections().items())
def test_every_imperfection_matters_by_default_and_can_be_switched_off_alone(key, off):
    def outcome(settings):
        # Hurried and heavy-handed, so that lags are felt and stops are reached.
        rough = {"exposure_ms": 50, "pulse_ms": 9000, "epochs": 6, "stop_when_clean": False}
        trainer, tapes = trained({"training": rough} | settings)
        meters = np.concatenate([tape.meter_v for tape in tapes])
        return meters.tobytes(), trainer.simulation.banks.cells.siemens_by_level.tobytes()

    off_by_default = ("decay_per_s", "soft_bounds", "step_noise", "ageing_s")
    assert (outcome({key: off}) == outcome({})) == key.endswith(off_by_default)


def test_each_epoch_shows_every_slide_in_a_new_order_unless_told_not_to():
    endless = {"training": {"epochs": 3, "stop_when_clean": False}}
    orders = [tuple(tape.slide) for tape in trained(endless)[1]]
    assert all(sorted(order) == list(range(30)) for order in orders)
    assert len({*orders, tuple(range(30))}) == 4
    in_order = trained(endless | {"training.shuffle": False})[1]
    assert {tuple(tape.slide) for tape in in_order} == {tuple(range(30))}


def test_a_tray_sorted_by_class_does_not_help_a_machine_that_sees_only_the_last_slide():
    light = np.repeat([[[255, 0], [0, 0]], [[0, 0], [0, 255]]], 200, axis=0)
    settings = {
        "machine.ideal": True,
        "patchboard.wiring": "one-to-one",
        "s_units.delay_ms": 150,
        "training": {"exposure_ms": 100, "shuffle": False, "epochs": 1, "procedure": "forced"},
    }
    trainer = trainer_for(stimuli_of(light, np.repeat([0, 1], 200)), settings)
    trainer.train()
    assert score(trainer)[0]["train_accuracy"] == pytest.approx(0.5, abs=0.08)


def test_a_full_trace_is_thinned_but_keeps_its_start():
    training = {"procedure": "forced", "epochs": 2, "dial_in": "perceptron"}
    trainer = trainer_for(SLIDES, {"training": training})
    trainer.simulation.attach_probe(8 * 512)
    trainer.train()
    trace = trainer.simulation.trace()
    assert trace["presentation"].tolist() == [0, 0, 16, 32, 48, 60]
    assert not trace["wiper_uv"][0].any()


def test_weights_do_not_decay_while_they_are_tested():
    settings = {"machine.ideal": True, "potentiometers.decay_per_s": 0.01, "training.epochs": 1}
    trainer, _ = trained(settings)
    meter_v = look(trainer.simulation, SLIDES.train.light[[0] * 20]).meter_v
    assert meter_v.any()
    assert (meter_v == meter_v[0]).all()


def test_the_test_has_noise_of_its_own():
    noisy = {"machine.ideal": True, "response.noise_v": 1}
    trainer = trainer_for(SLIDES, noisy)
    tested_v = look(trainer.simulation, SLIDES.train.light).meter_v
    trainer.simulation.play(tape := trainer.new_tape(np.arange(30)))
    assert not np.isin(tested_v, tape.meter_v).any()
