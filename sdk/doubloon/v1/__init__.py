"""Code generated from proto/doubloon/v1 by `make generate`."""
