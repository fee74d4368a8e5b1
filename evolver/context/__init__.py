"""What every command stands on: its folder, journal, models and inputs."""
