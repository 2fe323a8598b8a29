"""A bot's end of a stream, controlled directly by a test, so that anything can be sent on it."""

from queue import SimpleQueue

import grpc

from doubloon.v1 import referee_pb2 as pb


class Connection:
    """One Play call. Messages may be protobuf objects or raw bytes."""

    def __init__(self, address, token):
        self._outbox = SimpleQueue()
        self._channel = grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)])
        play = self._channel.stream_stream(
            "/doubloon.v1.RefereeService/Play", response_deserializer=pb.RefereeMessage.FromString
        )
        metadata = [("authorization", f"Bearer {token}")] if token else []
        self.call = play(iter(self._outbox.get, None), metadata=metadata)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.call.cancel()
        self.stop_sending()
        self._channel.close()

    def send(self, *messages):
        for message in messages:
            self._outbox.put(message if isinstance(message, bytes) else message.SerializeToString())

    def stop_sending(self):
        self._outbox.put(None)

    def batches(self):
        """Yields the requests of each batch, until the stream ends in any way."""
        try:
            for message in self.call:
                if message.HasField("batch"):
                    yield list(message.batch.requests)
        except grpc.RpcError:
            return

    def final_status(self):
        """Reads to the end of the stream, and returns its status code and details."""
        for _ in self.batches():
            pass
        return self.call.code(), self.call.details()
