"""What a run leaves behind: its folder, its traces and their exports."""
