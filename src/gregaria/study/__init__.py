"""Settings, and readers that turn users' tables into typed values."""
