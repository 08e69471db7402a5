"""Every size limit, in one place. Input past a limit is refused before any work is done."""

# The real machine; the crossbar preset lifts these.
MARK1_RETINA_SIDE = 20
MARK1_A_UNITS = 512
MARK1_R_UNITS = 8
MARK1_LEADS_PER_S_UNIT = 40

# Any machine.
RETINA_SIDE = 128
A_UNITS = 131_072
R_UNITS = 1024
POTENTIOMETERS = 2**24
LEADS = 2**24
DESIGNED_PAIRS = 2**24  # A-units x (cells + R-units)
EPOCHS = 1_000_000
FAULTS = 1000
SCENARIO_BYTES = 2**20

# Sweeps.
SWEEP_POINTS = 20_000
SWEEP_RUNS = 500_000

# Users' files and the slides made of them.
SHEET_BYTES = 100_000_000
PICTURE_BYTES = 2**30
PICTURE_PIXELS = 160_000_000
CLASSES = 4096
SLIDES = 2_000_000
SLIDE_BYTES = 2**31

# The software learners.
HIDDEN_LAYERS = 32
HIDDEN_NEURONS = 65_536
NETWORK_WEIGHTS = 2**26
DROPOUT_MASKS = 1000
DECORRELATED_INPUTS = 4096
VARIANTS = 32
ACTIVITY_BYTES = 2**31
