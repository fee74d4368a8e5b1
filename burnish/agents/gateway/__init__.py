"""The one way from a sandbox to the model: an endpoint that speaks each provider's API."""
