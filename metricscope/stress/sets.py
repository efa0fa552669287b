"""A whole stress set: the photos, their truth, and the table that says what each copy is."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from metricscope.errors import InputError
from metricscope.formatting import listed, plural
from metricscope.progress import in_threads
from metricscope.readers.files import Files, InputFile
from metricscope.readers.formats import IMAGE_SUFFIXES
from metricscope.readers.groups import STRESS_COLUMNS
from metricscope.readers.images.pairing import image_ids
from metricscope.readers.reading import Reading
from metricscope.stress.photos import Copy, Pixels, copies_of, encoded, pictures
from metricscope.stress.truths import Truth, Written, truth_of

IMAGES, TRUTH, META = "images", "truth", "meta.csv"


@dataclass(frozen=True, eq=False)
class StressSet:
    """`photos` are those that have a truth, by id."""

    photos: dict[str, InputFile]
    truth: Truth
    seed: int
    notes: list[str]

    @classmethod
    def of(cls, images: Files, truth: Files, seed: int) -> "StressSet":
        files, reading = [file for file in images if file.suffix in IMAGE_SUFFIXES], Reading()
        if not files:
            raise InputError("--images", "holds no photos", "Give PNG, JPEG, TIFF or NPY files.")
        photos = dict(zip(image_ids([file.name for file in files]), files, strict=True))
        known = truth_of(truth, list(photos), reading)
        kept = {source: photos.pop(source) for source in known.sources}
        if photos:
            count = plural(len(photos), "photo")
            reading.note(f"Left out, as the truth does not name them: {count}: {listed(photos)}.")
        names = Counter(copies_of(source)[0].name.casefold() for source in kept)
        if alike := [source for source in kept if names[copies_of(source)[0].name.casefold()] > 1]:
            cause = "would give their copies the same names"
            raise InputError(listed(alike), cause, "Rename one of them.")
        return cls(kept, known, seed, reading.notes)

    @property
    def copies(self) -> list[Copy]:
        return [copy for source in self.photos for copy in copies_of(source)]

    def pictures(self, source: str) -> Iterator[tuple[Copy, Pixels]]:
        return pictures(source, self.photos[source], self.seed)

    def files(self) -> Written:
        """By name within the set's folder."""

        def made(source: str) -> list[tuple[Copy, tuple[str, bytes]]]:
            return [(copy, encoded(pixels)) for copy, pixels in self.pictures(source)]

        names = {}
        for own in in_threads("Making the copies", made, self.photos):
            for copy, (suffix, content) in own:
                names[copy] = copy.name + suffix
                yield f"{IMAGES}/{names[copy]}", content
        yield from ((f"{TRUTH}/{name}", content) for name, content in self.truth.written(names))
        rows = [(copy.name, copy.source, copy.kind, copy.strength) for copy in names]
        yield (
            META,
            pd.DataFrame(rows, columns=["image", *STRESS_COLUMNS]).to_csv(index=False).encode(),
        )
