"""Model clients and their metering, the chat solver, and the bash agent."""
