"""What can be known without running the machine."""
