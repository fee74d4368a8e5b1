"""The ways to start a sandbox: Docker, bubblewrap, or no confinement."""
