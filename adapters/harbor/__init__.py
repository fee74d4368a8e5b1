"""Harbor's task folders: reading them, attempting them, and running their verifiers."""
