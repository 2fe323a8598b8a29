"""The referee: the gRPC service, sittings, clocks and faults."""

__all__: list[str] = []
