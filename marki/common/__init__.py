"""What any program needs: files, CSV, random streams, compiling, progress and wording."""
