"""One finished run: replay, explanation, waveforms and diagnosis."""
