"""The reports of softmax: probabilities, the loss and the Jacobian."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

import numpy as np

from actcli.common import BLOCK_VALUES, Array, UserError, counted, quoted, suggestion
from actcli.functions.softmax import Quantity, Sampler, Softmax, softmax
from actcli.numerics.precision import Precision
from actcli.readers.numbers import Numbers, in_blocks
from actcli.reports.report import Bare, Batch, Column, Report, Screen, Table, View, objects
from actcli.reports.values import rounding_columns
from actcli.spelling import readable

MAX_JACOBIAN_CLASSES = 4096
_ALL_SHOWN, _TOP_SHOWN, _SIDE_BY_SIDE = 200, 20, 24


class Distributions:
    """The input's vectors, their class names, and what is to be computed from them."""

    def __init__(
        self,
        numbers: Numbers,
        labels: Sequence[str] | None,
        sampler: Sampler,
        log: bool,
        precision: Precision,
    ) -> None:
        self.sampler, self.log, self.precision = sampler, log, precision
        self.heading: Quantity = "log_probability" if log else "probability"
        self.is_vector, self.shape = numbers.is_vector, numbers.shape
        if numbers.is_vector:
            vector = numbers.gathered().reshape(1, -1)
            self._rows: Iterable[Array] = [vector]
            self.size, self.labels = vector.size, labels
        else:
            self._rows = numbers.rows()
            self.size, self.labels = numbers.width, labels or numbers.names
        if labels is not None and len(labels) != self.size:
            raise UserError(
                f"--labels names {counted(len(labels), 'class')} for {counted(self.size, 'logit')}."
            )

    def _computed(self, rows: Array, first_row: int = 1) -> Softmax:
        return softmax(self.precision.input.rounded(rows), self.sampler, first_row)

    def _results(self) -> Iterator[tuple[Column, Softmax]]:
        """Each block's row numbers and distribution."""
        done = 0
        for rows in self._rows:
            yield np.arange(done, done + len(rows)) + 1, self._computed(rows, done + 1)
            done += len(rows)

    def _true(self, result: Softmax) -> Array:
        return result.log_probabilities if self.log else result.probabilities

    def _stored(self, result: Softmax) -> Array:
        return result.stored(self.heading, self.precision.accuracy)

    def classes(self, indices: Column) -> Column:
        return objects(self.labels[i] for i in indices.tolist()) if self.labels else indices

    def _names(self) -> Sequence[str]:
        return self.labels or [str(index) for index in range(self.size)]

    def _only_vector(self) -> Array | None:
        """The one row, if the input has ended or paused after it. The rows can still be read."""
        rows = iter(self._rows)
        first = next(rows)
        second = next(rows, None) if len(first) == 1 else None
        self._rows = chain([first], [] if second is None else [second], rows)
        return first if len(first) == 1 and second is None else None

    def one_vector(self, option: str) -> Softmax:
        self._rows = (block for block in self._rows if len(block))
        vector = self._only_vector()
        if vector is None:
            raise UserError(f"{option} takes one vector of logits, but the input has several rows.")
        return self._computed(vector)

    def most_probable(self, result: Softmax, all_up_to: int) -> tuple[Column, float | None]:
        """The classes to show, and the mass of the others if there are any."""
        if self.size <= all_up_to:
            return np.arange(self.size), None
        logits = result.logits[0]
        cutoff = np.partition(logits, -_TOP_SHOWN)[-_TOP_SHOWN]
        best = np.flatnonzero(logits >= cutoff)
        top = best[np.argsort(-logits[best], kind="stable")[:_TOP_SHOWN]]
        return top, float(np.delete(result.probabilities[0], top).sum())

    def probabilities(self) -> Report:
        def vector_batches() -> Iterator[Batch]:
            logits = next(iter(self._rows))
            stored = self._stored(self._computed(logits))
            for start in range(0, self.size, BLOCK_VALUES):
                part = np.arange(start, min(start + BLOCK_VALUES, self.size))
                given = self.precision.input.rounded(logits[0, part]) + 0.0
                yield [self.classes(part), given, stored[0, part]]

        def table() -> Table:
            if self.is_vector:
                return Table(["class", "logit", self.heading], vector_batches())
            return Table(self._names(), ([self._stored(result)] for _, result in self._results()))

        def screen() -> Screen:
            vector = self._only_vector()
            return self._matrix_screen() if vector is None else self._vector_screen(vector)

        blocks = chain.from_iterable(in_blocks(self._stored(r)) for _, r in self._results())
        return Report(table, Bare(blocks, self.shape, self.precision.output), screen)

    def _vector_screen(self, logits: Array) -> Screen:
        result = self._computed(logits)
        shown, remaining = self.most_probable(result, _ALL_SHOWN)
        given = logits[0, shown]
        columns = [
            ("class", self.classes(shown)),
            ("logit", self.precision.input.rounded(given)),
            *rounding_columns(
                self.heading,
                self._stored(result)[0, shown],
                self._true(result)[0, shown],
                self.precision,
                given,
            ),
        ]
        view = View(*zip(*columns, strict=True))._replace(bars=result.probabilities[0, shown])
        scaled = "" if self.sampler == Sampler() else " (after temperature and filters)"
        footer = [
            f"log-sum-exp {readable(result.log_sum_exp()[0])}{scaled}",
            f"entropy     {readable(result.entropy()[0])} nats",
        ]
        if remaining is not None:
            footer.insert(
                0,
                f"The other {self.size - len(shown):,} classes share the remaining mass of "
                f"{readable(remaining)}. Use -f plain or -o FILE to get all.",
            )
        return Screen([[shown]], lambda _: view, footer=footer)

    def _matrix_screen(self) -> Screen:
        """A line per row: its classes side by side, or if they are many, the most probable."""
        if self.size <= _SIDE_BY_SIDE:
            batches = ([rows, self._stored(result)] for rows, result in self._results())
            names = ["row", *self._names()]
            return Screen(batches, lambda b: View(names, [b[0], *b[1].T]), self.heading)
        summaries = (
            [rows, self.classes(r.logits.argmax(axis=1)), self._stored(r).max(axis=1), r.entropy()]
            for rows, r in self._results()
        )
        names = ["row", "top class", self.heading, "entropy"]
        footer = [f"Use -f plain or -o FILE to get all {self.size:,} classes."]
        return Screen(summaries, lambda batch: View(names, batch), footer=footer)

    def loss(self, target: str) -> Report:
        index = self._index_of(target)

        def batches() -> Iterator[Batch]:
            for rows, result in self._results():
                loss = np.zeros(result.logits.shape)
                accuracy, targets = self.precision.accuracy, np.full(len(rows), index)
                loss[:, index] = 0.0 - result.stored("log_probability", accuracy)[:, index]
                figures = (self._stored(result), loss, result.stored("gradient", accuracy, targets))
                classes = self.classes(np.tile(np.arange(self.size), len(rows)))
                keys = [classes] if self.is_vector else [np.repeat(rows, self.size), classes]
                yield [*keys, *(each.reshape(-1) for each in figures)]

        names = ["row", "class", self.heading, "loss", "gradient"][self.is_vector :]
        return Report(lambda: Table(names, batches()))

    def _index_of(self, target: str) -> int:
        if self.labels:
            exact = [i for i, label in enumerate(self.labels) if label == target]
            found = exact or [i for i, x in enumerate(self.labels) if x.lower() == target.lower()]
            if len(found) == 1:
                return found[0]
            problem = "labels several classes" if found else "is not one of the labels"
            hint = "" if found else suggestion(target, self.labels[:1000])
            raise UserError(f"--target {quoted(target)} {problem}.{hint}")
        if target.isdecimal() and len(target) < 10 and int(target) < self.size:
            return int(target)
        raise UserError(
            f"--target {quoted(target)} must be a class from 0 to {self.size - 1}, "
            "unless --labels names the classes."
        )

    def jacobian(self) -> Report:
        if self.size > MAX_JACOBIAN_CLASSES:
            raise UserError(
                f"--jacobian takes at most {MAX_JACOBIAN_CLASSES:,} classes, not {self.size:,}. "
                "--target gives the gradient of one."
            )
        result, step = self.one_vector("--jacobian"), BLOCK_VALUES // self.size + 1
        parts = [slice(start, start + step) for start in range(0, self.size, step)]
        quantity: Quantity = "log_jacobian" if self.log else "jacobian"
        outputs = np.arange(self.size)
        blocks = (result.stored(quantity, self.precision.accuracy, outputs[p]) for p in parts)
        classes = (self.classes(np.arange(self.size)[part]) for part in parts)
        return Report(
            lambda: Table(["class", *self._names()], zip(classes, blocks, strict=True)),
            Bare(
                (rows.reshape(-1) for rows in blocks),
                (self.size,) * 2,
                self.precision.output,
            ),
        )
