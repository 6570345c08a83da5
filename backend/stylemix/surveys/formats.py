"""Working out the answer format of a set of items from their answers."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from stylemix.spec.codebook import Code, Likert, Slider
from stylemix.surveys.cells import Key, as_code, key_of, listed
from stylemix.surveys.decoding import UNKNOWN, Decoder, sample_matrix
from stylemix.surveys.labels import is_neutral, is_no_answer, is_unsure, order_labels
from stylemix.surveys.structure import order_by_answers
from stylemix.surveys.table import Column, Floats, Mask, Tally

MOST_CATEGORIES = 11
_NINES = [66, 77, 88, 96, 97, 98, 99, 666, 777, 888, 996, 997, 998, 999, 7777, 8888, 9997, 9998, 9999, 99999]
_USUAL_SLIDERS = [
    (0, 1),
    (0, 10),
    (0, 100),
    (-1, 1),
    (-3, 3),
    (-5, 5),
    (-10, 10),
    (-50, 50),
    (-100, 100),
    (0, 1000),
]


@dataclass
class Guess:
    """A format, and each reason to confirm it, by the code of its question."""

    answers: Likert | Slider
    doubts: dict[str, str] = field(default_factory=dict)


def guess_format(columns: Sequence[Column]) -> Guess | None:
    """None if the columns hold neither ordered categories nor places on a line."""
    tally = Tally.pooled(columns)
    labels = {key_of(text): label for column in columns for text, label in column.heading.labels.items()}
    missing: list[Code] = [word for word in tally.words if is_no_answer(word)]
    answers = tally.total - sum(tally.words[str(word)] for word in missing)
    if answers == 0:
        return None
    declared = {key_of(text) for column in columns for text in column.heading.missing}
    declared |= {key for key, label in labels.items() if is_no_answer(label)}
    missing += [as_code(key) for key in declared if not isinstance(key, str)]
    words = Counter({word: count for word, count in tally.words.items() if word not in missing})

    numeric = tally.counts.sum() / answers
    guess = _from_labels(columns, tally, words, answers) if numeric < 0.95 or len(words) > 1 else None
    if numeric >= 0.8 and (guess is None or guess.doubts):
        real = ~np.isin(tally.numbers, [key for key in declared if not isinstance(key, str)])
        real &= np.abs(tally.numbers) < 1e6
        coded = real & is_missing_code(tally.numbers, real)
        missing += map(as_code, tally.numbers[coded])
        labelled = sorted(key for key in labels.keys() - declared if not isinstance(key, str))
        guess = _from_numbers(
            Tally(tally.numbers[real & ~coded], tally.counts[real & ~coded], words, answers), labelled
        )
    if guess:
        guess.answers.missing = distinct_codes([*missing, *guess.answers.missing])
        _set_strays_aside(columns, guess)
    return guess


def extend_to_match(guess: Guess, other: Guess, columns: Sequence[Column]) -> None:
    """A scale that thins out one code below another scale's top may well have that top too."""
    ours, theirs = guess.answers, other.answers
    if isinstance(ours, Likert) and isinstance(theirs, Likert) and ours.categories == theirs.categories[:-1]:
        tally = Tally.pooled(columns)
        at_top = tally.counts[tally.numbers == key_of(ours.categories[-1])].sum()
        if 0 < at_top < min(30, tally.total / 10) and theirs.categories[-1] not in ours.missing:
            ours.categories = list(theirs.categories)
            guess.doubts["code_gap"] = f"Nobody chose {theirs.categories[-1]}, which another scale offers."


def is_missing_code(numbers: Floats, among: Mask) -> Mask:
    """Codes such as -99 and 999, where they lie far from the other numbers."""
    usual = np.isin(np.abs(numbers), _NINES) | np.isin(numbers, [-1, -2, -3, -7, -8, -9])
    others = numbers[among & ~usual]
    if not len(others):
        return np.zeros(len(numbers), bool)
    # A negative code that has a positive twin, and no gap before it, is one side of a bipolar scale.
    bipolar = (numbers >= -3) & (others.max() == -numbers[among & (numbers >= -3)].min(initial=0))
    below = (numbers < 0) & ~bipolar if others.min() >= 0 else numbers < 3 * others.min()
    coded: Mask = usual & (below | (numbers > 2 * abs(others.max())) & (numbers > 0))
    return coded


def distinct_codes(codes: list[Code]) -> list[Code]:
    return sorted(
        {key_of(code): code for code in codes}.values(), key=lambda code: (isinstance(code, str), code)
    )


def _set_strays_aside(columns: Sequence[Column], guess: Guess) -> None:
    decoder = Decoder(guess.answers)
    found = [
        (column, *entry) for column in columns for entry in column.entries(decoder.lookup(column) == UNKNOWN)
    ]
    if found:
        strays = distinct_codes(
            [text if isinstance(key := key_of(text), str) else as_code(key) for *_, text in found]
        )
        guess.answers.missing += strays
        column, position, text = found[0]
        guess.doubts["unknown_value"] = (
            f"The other answers leave no place for {listed(strays)}. Column {listed([column.name])} has "
            f"{listed([text])} in row {column.first_row(position)} of the data."
        )


def _from_labels(columns: Sequence[Column], tally: Tally, words: Counter[str], answers: int) -> Guess | None:
    if len(tally.numbers) > 2 * MOST_CATEGORIES or words.total() + tally.counts.sum() < 0.98 * answers:
        return None
    counts: dict[Key, int] = {}
    spellings: dict[Key, str] = {}
    coded = is_missing_code(tally.numbers, tally.counts > 0) | np.isin(np.abs(tally.numbers), _NINES)
    digits = [
        (str(as_code(n)), int(c)) for n, c in zip(tally.numbers[~coded], tally.counts[~coded], strict=True)
    ]
    for text, count in sorted([*words.items(), *digits], key=lambda entry: (-entry[1], entry[0])):
        spellings.setdefault(key_of(text), text)
        counts[key_of(text)] = counts.get(key_of(text), 0) + count
    labels = list(spellings.values())
    unsure = [label for label in labels if is_unsure(label)]
    missing: list[Code] = [as_code(number) for number in tally.numbers[coded]]
    if unsure and (any(map(is_neutral, labels)) or len(labels) % 2 == 0):
        labels = [label for label in labels if label not in unsure]
        missing += unsure
    common = [label for label in labels if counts[key_of(label)] > max(1, answers / 100)]
    if len(common) > MOST_CATEGORIES or len(labels) < 2 or len(labels) > answers / 2:
        return None

    ordering = order_labels(labels) if len(labels) <= MOST_CATEGORIES else None
    if ordering is None and 2 < len(common) < len(labels):
        ordering = order_labels(common)
    if ordering:
        doubt = ordering.doubt
        if not doubt and set(unsure) & set(ordering.labels):
            doubt = f"{listed(unsure)} may be the middle, or no answer"
        doubts = {"label_order": f"The labels may be incomplete or out of order: {doubt}."} if doubt else {}
        return Guess(Likert(categories=list(ordering.labels), missing=missing), doubts)
    if len(labels) > MOST_CATEGORIES:
        return None
    order = order_by_answers(sample_matrix(columns, Likert(categories=list(labels))), len(labels))
    unknown = {"unknown_labels": "The wording of the labels does not give their order."}
    return Guess(Likert(categories=[labels[at] for at in order], missing=missing), unknown)


def _from_numbers(tally: Tally, labelled: list[float]) -> Guess | None:
    if not len(tally.numbers):
        return None
    commonest = np.argsort(-tally.counts, kind="stable")[: MOST_CATEGORIES + 1]
    whole = commonest[tally.numbers[commonest] % 1 == 0]
    if tally.counts[whole].sum() < 0.97 * tally.counts.sum():
        return _slider(tally)
    counts = {int(tally.numbers[at]): int(tally.counts[at]) for at in sorted(whole)}
    if (
        len(labelled) >= 2
        and labelled[-1] - labelled[0] < MOST_CATEGORIES
        and all(n % 1 == 0 for n in labelled)
    ):
        span = range(int(labelled[0]), int(labelled[-1]) + 1)
        if counts.keys() <= set(labelled) and len(span) > len(labelled) > 3:
            return _likert(dict.fromkeys(map(int, labelled), 0) | counts)
        if counts.keys() <= set(span):
            return Guess(Likert(categories=list(span)))
    # Few respondents on a slider also give few distinct numbers, but far apart.
    spread = tally.quantile(0.95) - tally.quantile(0.05)
    even = len(set(np.diff(list(counts)))) == 1 and len(counts) <= 7
    return _likert(counts) if spread <= 2 * MOST_CATEGORIES or even else _slider(tally)


def _likert(counts: dict[int, int]) -> Guess | None:
    total = sum(counts.values())
    codes = sorted(counts)
    if len(codes) > 2 and len(set(np.diff(codes))) == 1 and codes[1] - codes[0] > 1 and codes[-1] > 9:
        return Guess(Likert(categories=list(codes)))
    while len(codes) > 2 and _is_slip(codes[-1], codes[-2], counts, total):
        codes.pop()
    doubts: dict[str, str] = {}
    missing = _high_missing_codes(codes, counts, doubts)
    codes = [code for code in codes if code not in missing]
    if codes[0] == 0 and codes[-1] < 10 and len(codes) > 3:
        # Scales from 0 mostly end at 3, 4, 6 or 10.
        unusual = codes[-1] in (5, 7, 9)
        rare = counts[0] < (total / 25 if unusual else min(total / 100, counts.get(1, 0) / 10))
        if unusual or rare:
            doubts["zero_code"] = "The code 0 may be a category, or mean no answer."
        if rare:
            missing.append(codes.pop(0))
    if not 2 <= len(codes) <= MOST_CATEGORIES:
        return None
    span = range(1 if codes[0] in (2, 3) else codes[0], codes[-1] + 1)
    if len(span) > len(codes):
        doubts["code_gap"] = (
            f"The codes {listed(codes, MOST_CATEGORIES)} leave a gap: nobody chose a category, or a code "
            "means no answer, or the codes are not in the order of the scale."
        )
        if len(span) in (4, 5, 7, 10, 11) and len(span) - len(codes) <= 2:
            codes = list(span)
    return Guess(Likert(categories=list(codes), missing=list(missing)), doubts)


def _is_slip(top: int, below: int, counts: dict[int, int], total: int) -> bool:
    """A rare code far above the rest, or a lone one past a usual end."""
    if top - below > 1 and top > 9:
        return counts[top] <= max(1, total / 100)
    return counts[top] <= 2 and counts[below] >= 30 and below in (5, 7, 10) and top not in (8, 9)


def _high_missing_codes(codes: list[int], counts: dict[int, int], doubts: dict[str, str]) -> list[int]:
    """Codes such as 8 and 9 after a scale that ends lower."""
    for end in (4, 5, 6, 7, 10):
        beyond = [code for code in codes if code > end]
        if end not in codes or not beyond or codes[0] > 1 or beyond[-1] not in (6, 8, 9, 11):
            continue
        if beyond[0] >= max(8, end + 3) and beyond[-1] <= 9:
            return beyond
        share = sum(counts[code] for code in beyond) / sum(counts.values())
        cliff = counts.get(end + 1, 0) < counts[end] * (0.02 if len(beyond) == 1 else 0.3)
        if cliff and (share < 0.03 or beyond[0] >= max(8, end + 2)):
            doubts["rare_codes"] = (
                f"Few answers are above {end}: they may be on the scale, or mean no answer."
            )
            return beyond
    return []


def _slider(tally: Tally) -> Guess:
    least, most = float(tally.numbers[0]), float(tally.numbers[-1])
    low, high = tally.quantile(0.002), tally.quantile(0.998)
    for start, end in _USUAL_SLIDERS:
        margin = (end - start) / 10
        # A few answers far outside are slips, while any just outside show that the line is longer.
        outside = np.maximum(start - tally.numbers, tally.numbers - end)
        if start <= low and high <= end and not ((outside > 0) & (outside < margin)).any():
            inside = tally.numbers[outside <= 0]
            starts_at_one = inside[0] == 1 and tally.counts[0] > 3 * tally.counts[1]
            if (
                inside[-1] >= end - margin / 2
                and (inside[0] <= start + 2 * margin or end == 100)
                and not starts_at_one
            ):
                return Guess(Slider(min=start, max=end))
            if high > end * 0.7:
                guess = Slider(min=1 if starts_at_one else start, max=end)
                break
    else:
        top = math.ceil(max(most, -least))
        guess = Slider(min=0 if least >= 0 else -top, max=max(top, 1))
    doubt = f"The answers run from {least:g} to {most:g}, which does not show where the slider ends."
    return Guess(guess, {"slider_range": doubt})
