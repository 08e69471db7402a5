"""The machine again, slowly and plainly: a SimPy process for every photocell, relay and motor.

It shares no logic with the banks. It borrows only their devices' values and their noise.
"""

import bisect
import math

import numpy as np
import simpy

from marki.hardware.device import gaussian, noise, noise_key


class Wire:
    """Carries one value, remembers its changes, and wakes whoever waits for the next."""

    def __init__(self, env, value):
        self.env, self.value, self.changes, self.changed = env, value, [], env.event()

    def set(self, value):
        if value != self.value:
            self.value = value
            self.changes.append((self.env.now, value))
            woken, self.changed = self.changed, self.env.event()
            woken.succeed()

    def set_after(self, delay_us, value):
        self.env.timeout(delay_us).callbacks.append(lambda _: self.set(value))


class PlainMachine:
    def __init__(self, scenario, parts, law=None):
        self.law = law
        self.scenario, self.parts, self.env = scenario, parts, simpy.Environment()
        env, board = self.env, parts.board
        cells, units = range(board.side**2), range(len(board.threshold))
        self.light = [
            Wire(env, (0.0, 0.0)) for _ in cells
        ]  # level, and the noise that goes with it
        self.dead = [Wire(env, False) for _ in cells]
        self.coils = [Wire(env, False) for _ in cells]
        self.s_units = [Wire(env, False) for _ in cells]
        self.pulled = [Wire(env, False) for _ in board.lead_cell]
        self.a_units = [Wire(env, bool(board.threshold[unit] <= 0)) for unit in units]
        self.drive = [Wire(env, 0) for _ in units]
        self.seized = [Wire(env, False) for _ in units]
        self.shaft_deg = [0.0 for _ in units]
        self.readings = []
        for cell in cells:
            env.process(self.photocell(cell))
            env.process(self.s_relay(cell))
        for unit in units:
            env.process(self.a_relay(unit))
            env.process(self.motor(unit))

    def kohm(self, level):
        camera = self.scenario.camera
        lux = camera.lamp_lux * level / 255
        lit_kohm = camera.kohm_at_10_lux * (lux / 10) ** -camera.exponent if lux else math.inf
        return min(lit_kohm, camera.dark_kohm)

    def volts(self, kohm):
        camera = self.scenario.camera
        return camera.supply_v * camera.load_kohm / (camera.load_kohm + kohm)

    def photocell(self, cell):
        env, camera, relay = self.env, self.scenario.camera, self.scenario.s_units
        gain, coil = self.parts.cell_gain[cell], self.coils[cell]
        threshold_v = self.volts(self.kohm(int(relay.threshold * 255) + 0.5))
        start = gain / self.kohm(0)
        while True:
            level, noise_v = self.light[cell].value
            target, since_us = gain / self.kohm(0 if self.dead[cell].value else level), env.now
            tau_us = 1000 * (camera.rise_ms if target > start else camera.decay_ms)

            def conductance(t, start=start, target=target, since_us=since_us, tau_us=tau_us):
                return target + (start - target) * math.exp((since_us - t) / tau_us)

            def would_switch(t, conductance=conductance, noise_v=noise_v):
                level_v = threshold_v + relay.hysteresis_v * (-0.5 if coil.value else 0.5)
                return (self.volts(1 / conductance(t)) + noise_v > level_v) != coil.value

            causes = [self.light[cell].changed, self.dead[cell].changed]
            if would_switch(env.now):
                coil.set(not coil.value)
            future = range(env.now, env.now + 10**8)
            crossing = env.timeout(bisect.bisect_left(future, True, key=would_switch))
            yield env.any_of([*causes, crossing])
            if would_switch(env.now):
                coil.set(not coil.value)
            yield env.any_of(causes)
            start = conductance(env.now)

    def s_relay(self, cell):
        delay_us = round(1000 * self.scenario.s_units.delay_ms)
        while True:
            yield self.coils[cell].changed
            self.s_units[cell].set_after(delay_us, self.coils[cell].value)

    def a_relay(self, unit):
        board, delay_us = self.parts.board, round(1000 * self.scenario.a_units.delay_ms)
        leads = [
            (self.s_units[board.lead_cell[lead]], self.pulled[lead], board.lead_sign[lead])
            for lead in np.flatnonzero(board.lead_unit == unit)
        ]
        while leads:
            yield self.env.any_of(wire.changed for lead in leads for wire in lead[:2])
            yield from self.settle()
            total = sum(sign for lit, pulled, sign in leads if lit.value and not pulled.value)
            self.a_units[unit].set_after(delay_us, bool(total >= board.threshold[unit]))

    def degrees(self, angle_deg, pulse_ms, up):
        """From the lower stop, as the settings or a user's `law` have it."""
        pots = self.scenario.potentiometers
        if self.law:
            degrees = self.law(angle_deg, pulse_ms, up)
        else:
            speed = pots.speed_deg_per_s * (1 if up else pots.down_speed_ratio)
            degrees = speed * max(pulse_ms - pots.start_lag_ms, 0) / 1000
        room = 1 - angle_deg / pots.travel_deg if up else angle_deg / pots.travel_deg
        return degrees * (1 - pots.soft_bounds + 2 * pots.soft_bounds * room)

    def motor(self, unit):
        pots, drive, gear_deg = self.scenario.potentiometers, self.drive[unit], 0.0
        while True:
            yield drive.changed
            began_us, angle_deg = self.env.now, self.shaft_deg[unit] + pots.travel_deg / 2
            sigma = math.sqrt(math.log(1 + pots.step_noise**2))
            luck = self.noise("step", len(self.readings) - 1, sigma, unit + 1)[unit]
            gain = self.parts.motor_gain[unit] * math.exp(luck - sigma**2 / 2)
            while supply := drive.value:
                since_us, seized = self.env.now, self.seized[unit].value
                yield drive.changed | self.seized[unit].changed
                before, after = (
                    self.degrees(angle_deg, (at_us - began_us) / 1000, supply > 0)
                    for at_us in (since_us, self.env.now)
                )
                gear_deg += 0 if seized else supply * gain * (after - before)
                if (push_deg := abs(gear_deg) - pots.backlash_deg / 2) > 0:
                    gear_deg -= math.copysign(push_deg, supply)
                    shaft_deg = self.shaft_deg[unit] + math.copysign(push_deg, supply)
                    self.shaft_deg[unit] = max(
                        -pots.travel_deg / 2, min(pots.travel_deg / 2, shaft_deg)
                    )

    def age(self):
        pots = self.scenario.potentiometers
        spreads = self.noise("drift", 0, pots.drift_spread, len(self.shaft_deg))
        for unit, spread in enumerate(spreads):
            if not self.seized[unit].value:
                self.shaft_deg[unit] /= (1 + pots.ageing_s) ** max(pots.drift_exponent + spread, 0)

    def wiper_v(self, unit):
        """By Millman's theorem, for the two halves of the track and the summing resistor."""
        pots = self.scenario.potentiometers
        along = 0.5 + self.shaft_deg[unit] / pots.travel_deg
        # One turn lies at the centre, and a shaft at its stop touches the terminal there.
        turns = [0.5 + n / pots.wire_turns for n in range(-pots.wire_turns, pots.wire_turns)]
        touched = along if along in (0, 1) else min(turns, key=lambda turn: abs(turn - along))
        lower = pots.track_kohm * touched or 1e-12
        upper = pots.track_kohm - lower or 1e-12
        return (
            pots.range_v * (1 / upper - 1 / lower) / (1 / upper + 1 / lower + 1 / pots.summing_kohm)
        )

    def noise(self, name, presentation, rms, count):
        drawn, draw = name.endswith("noise"), gaussian if name == "step" else noise
        key = noise_key(self.scenario.seed, name) if drawn else self.parts.noise_key(name)
        with np.errstate(over="ignore"):
            return np.array([draw(key, presentation, unit, rms) for unit in range(count)])

    def settle(self):
        """Let everything else that happens in this instant happen first."""
        for _ in range(8):
            yield self.env.timeout(0)

    def operator(self, lessons):
        scenario, r_of = self.scenario, self.parts.board.r_unit
        for number, (slide, word, pulse_us) in enumerate(lessons):
            noise_v = self.noise("cell noise", number, scenario.camera.noise_v, slide.size)
            for wire, level, volts in zip(self.light, slide.ravel(), noise_v, strict=True):
                wire.set((float(level), volts))
            yield self.env.timeout(round(1000 * scenario.training.exposure_ms))
            yield from self.settle()
            yield from self.settle()

            firing = [unit for unit, relay in enumerate(self.a_units) if relay.value]
            meter_v = self.noise("meter noise", number, scenario.response.noise_v, len(word))
            meter_v += self.parts.offset_v
            for unit in firing:
                meter_v[r_of[unit]] += self.wiper_v(unit)
            self.readings.append((self.env.now, firing, meter_v))

            wanted = np.where(word, 1, -1)
            correction = wanted * (wanted * meter_v < scenario.training.margin_v)
            if scenario.training.procedure == "lms":
                training, pots = scenario.training, scenario.potentiometers
                step_v = training.lms_rate * (wanted * training.lms_target_v - meter_v)
                needed_us = (
                    1e6 * step_v / (2 * pots.range_v) * pots.travel_deg / pots.speed_deg_per_s
                )
                pulse_us = max(pulse_us, math.ceil(abs(needed_us).max()))
                correction = needed_us / pulse_us
            if correction.any():
                for unit in firing:
                    self.drive[unit].set(correction[r_of[unit]])
                yield self.env.timeout(pulse_us)
                for wire in self.drive:
                    wire.set(0)
                yield from self.settle()

    def train(self, lessons):
        wires = {
            "dead-photocell": self.dead,
            "pulled-lead": self.pulled,
            "seized-motor": self.seized,
        }
        for fault in self.scenario.faults:
            for unit in fault.units:
                wires[fault.kind][unit].set_after(round(fault.at_s * 1e6), True)
                if fault.for_s:
                    wires[fault.kind][unit].set_after(
                        round((fault.at_s + fault.for_s) * 1e6), False
                    )
        self.env.run(self.env.process(self.operator(lessons)))
        self.age()
