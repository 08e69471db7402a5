"""Every size limit, in one place. Input past a limit is refused before any work is done."""

# The real machine; the crossbar preset lifts these.
MARK1_RETINA_SIDE = 20  # cells along a side
MARK1_A_UNITS = 512  # A-units
MARK1_R_UNITS = 8  # R-units
MARK1_LEADS_PER_S_UNIT = 40  # leads from one S-unit

# Any machine.
RETINA_SIDE = 128  # cells along a side
A_UNITS = 131_072  # A-units
R_UNITS = 1024  # R-units
POTENTIOMETERS = 2**24  # potentiometers
LEADS = 2**24  # leads
DESIGNED_PAIRS = 2**24  # A-units x (cells + R-units) of a designed board
EPOCHS = 1_000_000  # epochs
FAULTS = 1000  # faults
SCENARIO_BYTES = 2**20  # bytes in a scenario

# Exports of a run.
VCD_POTENTIOMETERS = 8192  # potentiometers in a VCD; it holds the first
VCD_SIGNALS_TIMES_PRESENTATIONS = 2**24  # signals x presentations in a VCD
SPICE_POTENTIOMETERS = 2**17  # potentiometers in a netlist

# Sweeps.
SWEEP_POINTS = 20_000  # points
SWEEP_RUNS = 500_000  # runs
SEPARABLE_VALUES = 2**20  # slides x potentiometers, for the measure separable

# Users' files and the slides made of them.
SHEET_BYTES = 300_000_000  # bytes in a CSV file
SHEET_LINES = 5_000_000  # lines in a CSV file
ARRAY_BYTES = 2**31  # bytes in the NPZ or NPY arrays of a data set
ZIP_BYTES = 2**32  # bytes in a ZIP file, unpacked
ZIP_FILES = 500_000  # files in a ZIP file
PICTURE_BYTES = 2**30  # bytes in a picture
PICTURE_PIXELS = 160_000_000  # pixels in a picture
PAGE_MARKS = 4000  # separate marks on a page
CLASSES = 4096  # classes
SLIDES = 2_000_000  # slides
SLIDE_BYTES = 2**31  # slides x cells

# The console.
CONSOLE_KNOBS = 2**17  # potentiometers
CONSOLE_ENTRIES = 20_000  # entries in the journal
CONSOLE_NAME_LETTERS = 40  # letters in a class's name
UPLOAD_BYTES = 64_000_000  # bytes in an upload
UPLOAD_FILES = 20_000  # files in an upload
DRAWING_POINTS = 2000  # points in a drawing
KIOSK_SLIDES = 200  # slides in a kiosk's tray

# A class.
CLASS_MACHINES = 100  # students' machines
STUDENT_KNOBS = 8192  # potentiometers in each
STUDENT_SLIDES = 2000  # slides in its tray
STUDENT_PRESENTATIONS = 1_000_000  # presentations
STUDENT_TIME_PERCENT = 10  # % of a core for the machine, and as much for its page
STUDENT_REQUESTS_PER_S = 40  # requests a second
STUDENT_UPLOAD_BYTES = 16_000_000  # bytes in an upload
STUDENT_UPLOAD_FILES = 50  # files in an upload
STUDENT_PICTURE_PIXELS = 52_000_000  # pixels in an upload

# The software learners.
HIDDEN_LAYERS = 32  # hidden layers
HIDDEN_NEURONS = 65_536  # neurons in a layer
NETWORK_WEIGHTS = 2**26  # weights in a network
DROPOUT_MASKS = 1000  # dropout masks averaged
DECORRELATED_INPUTS = 4096  # inputs to decorrelate
COMPARED_SEEDS = 1000  # seeds of a comparison
VARIANTS = 32  # variants of a rule
ACTIVITY_BYTES = 2**31  # bytes of A-unit activity, at a bit each
