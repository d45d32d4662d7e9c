"""AVS1-P2 video."""

import os
import queue
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tilewright import _core
from tilewright._types import File

_PIECE_BYTES = 256 << 10
_PIECES_AHEAD = 8
_LOSSES_LISTED = 10


class Frame(NamedTuple):
    """A picture in 4:2:0. Its planes are the caller's to keep."""

    y: NDArray[np.uint8]
    cb: NDArray[np.uint8]
    cr: NDArray[np.uint8]
    number: int
    type: str
    """I, P or B."""
    field_order: str
    """p for progressive, or t or b for the earlier field."""
    lost_macroblocks: int
    rate: tuple[int, int]
    """Frames a second, as a fraction; 0 and 0 if the stream does not say."""
    sample_aspect: tuple[int, int]


def decode_avs(
    source: File | bytes | BinaryIO | Iterable[bytes],
    *,
    on_loss: Callable[[str], object] | None = None,
    target: str = "cpu",
    threads: int = 0,
) -> Generator[Frame, None, None]:
    """The frames of a stream, in display order and in bounded memory.

    A damaged stream gives every frame that can be decoded, and then raises DataError.

    Args:
        source: The path of an elementary stream or of a container. Or an elementary stream's bytes: whole,
            in an open file, or in pieces.
        on_loss: Hears of each loss as it is met, in place of the DataError.
    """
    decoder = _core._AvsDecoder(_core._Call(None, None, target, threads))
    losses: list[str] = []
    report = on_loss or losses.append

    def ready() -> Iterator[Frame]:
        while (received := decoder.receive()) is not None:
            if isinstance(received, str):
                report(received)
            else:
                yield Frame(*received)

    with closing(_pieces(source, report)) as pieces:
        for piece in pieces:
            decoder.send(bytes(piece))
            yield from ready()
    decoder.end()
    yield from ready()
    if losses:
        more = len(losses) - _LOSSES_LISTED
        raise _core.DataError("\n".join(losses[:_LOSSES_LISTED] + [f"and {more} more"] * (more > 0)))


def _pieces(source: Any, report: Callable[[str], object]) -> Generator[bytes, None, None]:
    if isinstance(source, str | os.PathLike):
        yield from _pieces_of_file(source, report)
    elif isinstance(source, bytes | bytearray | memoryview | np.ndarray):
        whole = np.frombuffer(source, np.uint8)
        yield from (whole[at : at + _PIECE_BYTES].tobytes() for at in range(0, whole.size, _PIECE_BYTES))
    else:
        yield from iter(partial(source.read, _PIECE_BYTES), b"") if hasattr(source, "read") else source


def _pieces_of_file(path: File, report: Callable[[str], object]) -> Iterator[bytes]:
    """The reader of containers hands its pieces on, so it runs on a thread of its own."""
    os.stat(path)
    pieces: queue.Queue[bytes | str | Exception] = queue.Queue(_PIECES_AHEAD)
    is_abandoned = threading.Event()

    def consume(piece: bytes) -> None:
        pieces.put(piece)
        if is_abandoned.is_set():
            raise EOFError

    def read() -> None:
        try:
            pieces.put(_core._read_avs(os.path.abspath(path), consume))
        except Exception as error:  # noqa: BLE001, since the generator raises it.
            pieces.put(error)

    threading.Thread(target=read, daemon=True).start()
    try:
        while isinstance(piece := pieces.get(), bytes):
            yield piece
    finally:
        is_abandoned.set()
        with suppress(queue.Empty):
            while True:
                pieces.get_nowait()
    if isinstance(piece, Exception):
        raise piece
    if piece:
        report(piece)


def interpolate_avs(
    blocks: object,
    first: Any,
    second: object = None,
    *,
    chroma: bool = False,
    out: object = None,
    target: str = "cpu",
    threads: int = 0,
    stream: object = None,
) -> Any:
    """Motion compensation of one plane of uint8, from one or two reference planes.

    Args:
        blocks: Rows of x, y, width, height, the references (1: first, 2: second, 3: both), and the x and y of
            a vector into each: in quarters of a sample, or eighths for chroma.
        out: Its samples outside the blocks stay. The default is a new array of zeros, on the host.
    """
    rows = np.array(blocks, np.int32, order="C", ndmin=2)
    if not np.array_equal(rows, np.array(blocks, ndmin=2)):
        raise ValueError("blocks must hold whole numbers of 32 bits")
    predicted = np.zeros(np.shape(first), np.uint8) if out is None else out
    call = _core._Call(first, stream, target, threads)
    return _core._interpolate_avs(call, chroma, first, second, rows, predicted) if rows.size else predicted
