"""Every format of file that is known: how to tell it, what it holds, or why it is not read."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from PIL import Image

from metricscope.errors import InputError
from metricscope.readers.files import PACKED_NIFTI, Files, InputFile

Role = Literal["table", "picture", "array", "annotations", "names", "packed"]
HEAD_BYTES = 512
_SNIFFED_FILES = 20
_PAPERS = re.compile(r"readme|licen[cs]e", re.IGNORECASE)


@dataclass(frozen=True)
class Format:
    """`matches` tests a file's first bytes. A format with a `fix` is refused with it."""

    name: str
    suffixes: tuple[str, ...]
    roles: tuple[Role, ...]
    matches: Callable[[bytes], object]
    fix: str = ""


def _format(name: str, suffixes: str, magic: bytes | None, *roles: Role, fix: str = "") -> Format:
    """`magic` is a pattern for the start of the file."""
    matches = re.compile(magic or rb"(?!)", re.DOTALL).match
    return Format(name, tuple(suffixes.split()), roles, matches, fix)


def _is_tfrecord(head: bytes) -> bool:
    """It has no magic bytes, but starts with a length and that length's masked CRC-32C."""
    crc = 0xFFFFFFFF
    for byte in head[:8]:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 if crc & 1 else 0)
    crc ^= 0xFFFFFFFF
    return head[8:12] == struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


# Pillow hands these to other programs or only recognises them.
_NOT_DECODED = {"BUFR", "EPS", "GRIB", "HDF5", "IPTC", "MPEG", "WMF"}
PILLOW_KINDS = {
    suffix: kind
    for suffix, kind in Image.registered_extensions().items()
    if kind in Image.OPEN and kind not in _NOT_DECODED
}

DELIMITED = _format("CSV", ".csv .tsv", None, "table", "annotations", "names")
TABBED = _format("tab-separated text", ".tab", None, "table")
TEXT = _format("text", ".txt", None, "table", "annotations", "names")
JSON = _format("JSON", ".json", rb'\{"|\[\s*\[?\s*\{\s*"', "table", "annotations", "names")
JSON_LINES = _format("JSON Lines", ".jsonl .ndjson", rb"[{\[]", "table")
PARQUET = _format("Parquet", ".parquet .pq", rb"PAR1\x15", "table")
WORKBOOK = _format(
    "a workbook", ".xlsx .xlsm .xlsb .xls .ods", rb"\xd0\xcf\x11\xe0|PK\x03\x04", "table"
)
NPY = _format("NPY", ".npy", rb"\x93NUMPY", "table", "array")
NPZ = _format("NPZ", ".npz", rb"PK", "table", "array")
XML = _format("XML", ".xml", None, "annotations")
YAML = _format("YAML", ".yaml .yml", None, "names")
NAMES = _format("a list of names", ".names .labels", None, "names")
TIFF = _format("TIFF", ".tif .tiff", rb"II[*+]\x00|MM\x00[*+]", "picture")
PICTURE = _format("an image", " ".join(PILLOW_KINDS), rb"\x89PNG|\xff\xd8\xff", "picture")
NIFTI = _format("NIfTI", f".nii {PACKED_NIFTI}", rb".{344}n\+1\x00|.{4}n\+2\x00", "picture")
NRRD = _format("NRRD", ".nrrd", rb"NRRD000\d", "picture")
ZIP = _format("ZIP", ".zip", rb"PK", "packed")
GZIP = _format("gzip", ".gz", rb"\x1f\x8b\x08", "packed")
BZIP2 = _format("bzip2", ".bz2", rb"BZh\d1AY&SY", "packed")
XZ = _format("xz", ".xz", rb"\xfd7zXZ\x00", "packed")
ZSTANDARD = _format("Zstandard", ".zst", rb"\x28\xb5\x2f\xfd", "packed")

_AS_TABLE = "Save the table as CSV or Parquet."
_AS_ARRAYS = "Save each table as CSV, Parquet or NPY, and each mask as PNG, TIFF or NPY."
_UNSAFE = f"It is not safe to open. {_AS_ARRAYS}"
_AS_SCAN = "Save it whole as NIfTI, NRRD or TIFF."
_UNPACK = "Unpack it and give the folder, or make a ZIP of it."
_REFUSED = (
    Format(
        "a TFRecord file",
        (".tfrecord", ".tfrecords", ".tfrec", ".record"),
        ("annotations",),
        _is_tfrecord,
        "Export boxes as COCO, YOLO or Pascal VOC, masks as PNG, and tables as CSV.",
    ),
    _format("a DICOM file", ".dcm .dicom", rb".{128}DICM[\x00\x02]\x00", "picture", fix=_AS_SCAN),
    _format(
        "an Analyze or two-file NIfTI header",
        ".hdr",
        rb".{344}ni1\x00|.{4}ni2\x00",
        "picture",
        fix=_AS_SCAN,
    ),
    _format("a MetaImage file", ".mha .mhd", rb"ObjectType = Image", "picture", fix=_AS_SCAN),
    _format("a Zeiss CZI file", ".czi", rb"ZISRAWFILE", "picture", fix=_AS_SCAN),
    _format("a Nikon ND2 file", ".nd2", rb"\xda\xce\xbe\x0a", "picture", fix=_AS_SCAN),
    _format("a MATLAB file", ".mat", rb"MATLAB \d\.\d MAT-file", "array", fix=_AS_ARRAYS),
    _format("a NetCDF file", ".nc", rb"CDF[\x01\x02\x05]", "array", fix=_AS_ARRAYS),
    _format("an HDF5 file", ".h5 .hdf5 .h5ad", rb"\x89HDF\r\n", "array", fix=_AS_ARRAYS),
    _format("a safetensors file", ".safetensors", rb'.{4}\x00{4}\{"', "array", fix=_AS_ARRAYS),
    _format(
        "a PyTorch file, and so a pickle",
        ".pt .pth .ckpt",
        rb"PK\x03\x04.{26}[^/]*/data\.pkl|\x80\x02\x8a\x0al\xfc\x9c",
        "array",
        fix=_UNSAFE,
    ),
    _format("a pickle", ".pkl .pickle .joblib", rb"\x80[\x02-\x05]", "array", fix=_UNSAFE),
    _format("an Arrow or Feather file", ".arrow .feather", rb"ARROW1\x00", "table", fix=_AS_TABLE),
    _format("an Avro file", ".avro", rb"Obj\x01", "table", fix=_AS_TABLE),
    _format("an ORC file", ".orc", None, "table", fix=_AS_TABLE),
    _format("an SQLite database", ".sqlite", rb"SQLite format 3\x00", "table", fix=_AS_TABLE),
    _format("an R data file", ".rds .rda .rdata", rb"RDX\d\n|X\n\x00{3}", "table", fix=_AS_TABLE),
    _format("an SPSS file", ".sav", rb"\$FL[23]@", "table", fix=_AS_TABLE),
    _format("a Stata file", ".dta", rb"<stata_dta>", "table", fix=_AS_TABLE),
    _format("a SAS file", ".sas7bdat", None, "table", fix=_AS_TABLE),
    _format("a PDF", ".pdf", rb"%PDF-\d", fix=_AS_TABLE),
    _format("a Word document", ".docx", rb"PK\x03\x04.*word/", fix=_AS_TABLE),
    _format("a tar archive", ".tar .tgz", rb".{257}ustar[\x00 ]", "packed", fix=_UNPACK),
    _format("a 7-Zip archive", ".7z", rb"7z\xbc\xaf", "packed", fix=_UNPACK),
    _format("a RAR archive", ".rar", rb"Rar!\x1a\x07", "packed", fix=_UNPACK),
)
COMPRESSIONS = (GZIP, BZIP2, XZ, ZSTANDARD)
_NRRD_HEADER = _format("a detached NRRD header", ".nhdr", rb"NRRD000\d", "picture", fix=_AS_SCAN)
_CONTAINERS = (WORKBOOK, *COMPRESSIONS)
# The first that matches wins. The other formats need their suffix.
_BY_CONTENT = (*_REFUSED, PARQUET, NPY, WORKBOOK, TIFF, PICTURE, NIFTI, NRRD, *COMPRESSIONS, JSON)
FORMATS = (
    *_BY_CONTENT,
    DELIMITED,
    TABBED,
    TEXT,
    JSON_LINES,
    NPZ,
    XML,
    YAML,
    NAMES,
    ZIP,
    _NRRD_HEADER,
)
_BY_SUFFIX = {suffix: each for each in reversed(FORMATS) for suffix in each.suffixes}


def suffixes(*roles: Role) -> frozenset[str]:
    """Those of the formats that are read in any of these roles."""
    return frozenset(
        suffix
        for each in FORMATS
        if not each.fix and set(roles) & set(each.roles)
        for suffix in each.suffixes
    )


IMAGE_SUFFIXES = suffixes("picture", "array")


def named_format(file: InputFile) -> Format | None:
    """By the name alone. What is compressed and would be refused counts as itself: `.dcm.gz`."""
    outer = _BY_SUFFIX.get(file.suffix)
    inner = named_format(InputFile(file.stem, b"")) if outer in COMPRESSIONS else None
    return inner if inner and inner.fix else outer


def bare_stem(name: str) -> str:
    """A file's name without its suffix, or its two if it is compressed."""
    file = InputFile(name, b"")
    return InputFile(file.stem, b"").stem if named_format(file) in COMPRESSIONS else file.stem


def identify(file: InputFile) -> Format | None:
    """By the first bytes, and by the name where they agree with it or say nothing."""
    with file.open() as stream:
        head = stream.read(HEAD_BYTES)
    named = named_format(file)
    if named and (named.matches(head) or (file.suffix == PACKED_NIFTI and GZIP.matches(head))):
        return named
    found = next((each for each in _BY_CONTENT if each.matches(head)), None)
    # One that is refused may be built on another, as MATLAB's is on HDF5 and R's on gzip.
    is_built_on = named and named.fix and found and (found.fix or found in _CONTAINERS)
    return named if is_built_on else found or named


def refuse_unread(file: InputFile) -> None:
    if (found := identify(file)) and found.fix:
        raise InputError(file.name, f"is {found.name}, which is not read", found.fix)
    if found and found in COMPRESSIONS:
        fix = f"Unpack it, or give it as data under a name that ends in {found.suffixes[0]}."
        raise InputError(file.name, f"is compressed with {found.name}", fix)


def refuse_unread_source(files: Files) -> None:
    """Where nothing else could be the data. A model's weights may lie beside its scores."""
    named = [(file, named_format(file)) for file in files if not _PAPERS.match(file.stem)]
    read = [found for _, found in named if found and not found.fix and found.roles != ("names",)]
    scans = [file for file, found in named if found and found.fix and "picture" in found.roles]
    if not read:
        for file, _ in named[:_SNIFFED_FILES]:
            refuse_unread(file)
    elif len(scans) > len(read) and all(found in (JSON, TEXT) for found in read):
        refuse_unread(scans[0])
