"""Many runs of one scenario: a grid of settings or an ablation, times seeds."""
