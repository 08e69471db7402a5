"""Every encoding of a picture gives the same light."""

import io
import struct
import sys
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from marki.errors import MarkiError
from marki.stimuli import decode_picture, photograph

RAMP = np.add.outer(np.arange(40) * 2, np.arange(40) * 4).astype(np.uint8)


def whole(picture):
    return photograph([picture], framing="whole")[0][0].astype(int)


def fit(picture):
    return photograph([picture], framing="fit")[0][0].astype(int)


def saved(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


@pytest.mark.parametrize(
    ("values", "format"),
    [
        (RAMP.astype(np.uint16) * 257, "PNG"),
        (RAMP.astype(np.uint16) * 16, "TIFF"),
        (RAMP.astype(np.int32) * 257, "TIFF"),
        (RAMP.astype(np.float32) / 255, "TIFF"),
        (RAMP.astype(np.float32), "TIFF"),
    ],
    ids=["16-bit", "12-bit", "32-bit", "float to 1", "float to 255"],
)
def test_deep_pictures_are_like_the_8_bit_one(values, format):
    assert (
        np.abs(whole(decode_picture(saved(Image.fromarray(values), format))) - whole(RAMP)).max()
        <= 1
    )
    assert np.abs(whole(values) - whole(RAMP)).max() <= 1


@pytest.mark.parametrize(("mode", "format"), [("CMYK", "JPEG"), ("P", "GIF"), ("RGB", "WEBP")])
def test_colour_modes(mode, format):
    data = saved(Image.fromarray(RAMP).convert(mode), format)
    assert np.abs(whole(decode_picture(io.BytesIO(data))) - whole(RAMP)).max() <= 4


@pytest.mark.parametrize("format", ["GIF", "TIFF", "PNG"])
def test_the_first_frame_is_shown(format):
    data = saved(
        Image.fromarray(RAMP), format, save_all=True, append_images=[Image.fromarray(~RAMP)]
    )
    assert (whole(decode_picture(data)) == whole(RAMP)).all()


@pytest.mark.parametrize("ink", ["black", "white", "red"])
@pytest.mark.parametrize("hidden", ["black", "white", "noise"])
def test_ink_on_transparency(draw, ink, hidden):
    cover = draw("white", "black", mode="L")
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (200, 200, 3), np.uint8))
    picture = noise if hidden == "noise" else Image.new("RGB", cover.size, hidden)
    picture.paste(ink, mask=cover)
    picture.putalpha(cover)
    assert np.abs(fit(picture) - fit(draw())).max() <= 2


@pytest.mark.parametrize("format", ["PNG", "GIF"])
def test_palette_transparency(draw, format):
    picture = Image.fromarray(np.array(draw(1, 0, mode="L")))
    picture.putpalette([0, 0, 0, 0, 0, 1])
    assert (fit(decode_picture(saved(picture, format, transparency=0))) == fit(draw())).all()


def test_a_card_with_a_transparent_margin_is_not_the_figure(draw):
    picture = Image.new("RGBA", (230, 230))
    picture.paste(draw(), (15, 15))
    assert (fit(picture) == fit(draw())).all()


@pytest.mark.parametrize("format", ["JPEG", "PNG", "TIFF", "WEBP"])
def test_exif_orientation_is_applied_once(draw, format):
    exif = Image.Exif()
    exif[0x0112] = 6
    data = saved(draw().rotate(90), format, exif=exif)
    assert np.abs(whole(decode_picture(data)) - whole(draw())).max() < 8


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP"])
def test_one_odd_exif_tag_does_not_refuse_a_photograph(draw, format):
    resolution_as_text = struct.pack(">HHI4s", 0x011A, 2, 3, b"72")
    orientation = struct.pack(">HHIHH", 0x0112, 3, 1, 6, 0)
    exif = b"Exif\0\0MM\0*\0\0\0\x08\0\x02" + orientation + resolution_as_text + bytes(4)
    data = saved(draw().rotate(90), format, exif=exif)
    assert np.abs(whole(decode_picture(data)) - whole(draw())).max() < 8


def test_heic_without_the_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "pillow_heif", None)
    with pytest.raises(MarkiError) as refusal:
        decode_picture(b"\0\0\0\x18ftypheic" + bytes(40), "cat.heic")
    assert (
        str(refusal.value)
        == 'Cannot read cat.heic: HEIC needs an extra: pip install "marki[heic]".'
    )


@pytest.mark.parametrize("side", [13_000, 100_000])
def test_an_absurd_size_is_refused_from_the_header(side):
    data = bytearray(saved(Image.new("L", (1, 1)), "PNG"))
    data[16:24] = struct.pack(">II", side, side)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    with pytest.raises(MarkiError, match="over the limit of 160,000,000 pixels"):
        decode_picture(bytes(data))


@pytest.mark.parametrize(
    "array", [np.zeros(5), np.zeros((0, 3)), np.zeros((4, 4, 9)), np.array([["a"]])]
)
def test_an_array_that_is_no_picture(array):
    with pytest.raises(MarkiError, match="a picture is an array of numbers"):
        photograph([array])


@given(st.sampled_from(["PNG", "JPEG", "GIF", "BMP"]), st.floats(0, 0.8))
def test_a_truncated_file_is_refused_by_name(format, share):
    data = saved(Image.fromarray(RAMP), format)
    with pytest.raises(MarkiError, match=r"^Cannot read cut: "):
        decode_picture(data[: int(share * len(data) * 0.8)], "cut")


def test_every_reference_format_is_read_or_refused_by_name(reference_data):
    files = [
        path for path in reference_data.glob("formats/*/*") if "LICENSE" not in path.name.upper()
    ]
    refused = set()
    for path in files:
        try:
            photograph([path])
        except MarkiError as error:
            assert path.name in str(error)
            refused.add(path.name)
    assert len(files) > 250 and refused <= {"rgb32bf.bmp"}


def test_one_portrait_in_many_encodings(reference_data):
    folder = reference_data / "formats/pillow"
    with Image.open(folder / "hopper.png") as image:
        expected = np.array(image.convert("L").resize((20, 20), Image.Resampling.BOX))
    for path in folder.glob("hopper*"):
        if "1bit" not in path.name and "g4" not in path.name:
            assert np.abs(whole(path) - expected).mean() < 12, path.name


def test_all_eight_orientations_of_real_photographs(reference_data):
    folder = reference_data / "formats/exif-orientation"
    for path in folder.glob("*.jpg"):
        assert np.abs(whole(path) - whole(folder / f"{path.name[:-5]}1.jpg")).mean() < 2, path.name
