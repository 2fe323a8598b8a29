"""Internal. The referee: the gRPC service, sittings, clocks and faults."""
