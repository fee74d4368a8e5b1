"""Clients for models behind an HTTP API. Each SDK is imported only when it is used."""
