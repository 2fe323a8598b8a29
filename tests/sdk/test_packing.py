"""Compares messages that are built from cached parts with the output of protobuf's own serializer."""

import pytest

from doubloon.internal.packing import BytesCache, cached_fields, field_headers
from doubloon.v1 import referee_pb2 as pb
from doubloon.v1.skull_king_pb2 import SkullKingView


@pytest.mark.parametrize("length", [1, 127, 128, 16_383, 16_384, 2**21])
@pytest.mark.parametrize("name", ["hand", "undealt_seen"])
def test_a_header_and_its_content_serialize_the_field(name, length):
    packed = field_headers(SkullKingView, name)[length] + bytes([71]) * length
    assert packed == SkullKingView(**{name: [71] * length}).SerializeToString()


def test_joined_parts_are_one_message():
    packed = (
        cached_fields(SkullKingView, "round", "scores")[3, (-10, 200)]
        + cached_fields(SkullKingView, "bids")[1, 0]
    )
    assert SkullKingView.FromString(packed) == SkullKingView(round=3, scores=[-10, 200], bids=[1, 0])


def test_an_empty_message_field_is_still_present():
    assert pb.RefereeMessage.FromString(field_headers(pb.RefereeMessage, "batch")[0]).HasField("batch")


def test_the_cache_stays_bounded_and_correct():
    digits = BytesCache(lambda number: b"%d" % number)
    assert [int(digits[number]) for number in range(20_000)] == list(range(20_000))
    assert len(digits) < 5000
