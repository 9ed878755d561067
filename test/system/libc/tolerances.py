"""How far a line of differential/ may be from glibc's. docs/libc.md gives the same bounds."""

import math
from fractions import Fraction
from typing import NamedTuple

EXPONENT_BIAS = 16383
SIGN_BIT = 0x8000
SPECIAL_EXPONENT = 0x7FFF
MANTISSA_BITS = 64
ZERO = "0:0"
INFINITY = "7fff:8000000000000000"


class Format(NamedTuple):
    bits: int
    least_exponent: int  # of a normal number
    overflow_exponent: int


FORMATS = {
    "0": Format(24, -126, 128),
    "1": Format(53, -1022, 1024),
    "2": Format(64, -16382, 16384),
}
# Their results are exact or correctly rounded.
EXACT = {
    *("ceil", "conj", "copysign", "cproj", "fabs", "fdim", "floor", "fma", "fmax", "fmin", "fmod"),
    *("frexp", "ilogb", "ldexp", "llrint", "llround", "logb", "lrint", "lround", "modf"),
    *("nearbyint", "nextafter", "nexttoward", "remainder", "remquo", "rint", "round", "scalbln"),
    *("scalbn", "sqrt", "trunc"),
}
# In units of the last place. Any other float or double is within one.
BOUNDS = {
    **dict.fromkeys(("acosh", "asinh", "atanh", "tanh"), 2),  # as musl documents
    **dict.fromkeys(("j0", "j1", "jn", "y0", "y1", "yn"), 8),
}
# A long double has no wider type to be judged by, so these allow for both libraries' errors.
LONG_BOUNDS = {
    **dict.fromkeys(("acosh", "asinh", "atanh", "cosh", "sinh", "tanh"), 3),
    **dict.fromkeys(("cbrt", "erfc", "lgamma"), 4),
    "tgamma": 8,
    "cpow": 32,  # in the last place of the larger part
}
LONG_REAL_BOUND = 2
LONG_COMPLEX_BOUND = 8
# Near a zero of these the error is absolute, so it is measured in units of the last place of one.
WITH_ZEROS = {"j0", "j1", "jn", "y0", "y1", "yn", "lgamma"}
# C leaves the sign of their zero open; for remainder, glibc may get it wrong.
EITHER_ZERO = {"fmax", "fmin", "j1", "jn", "y1", "yn", "remainder"}


def value_of(word, form):
    """Return None for a NaN. An infinity is the power of two that follows the largest number."""
    if word == "nan":
        return None
    top, mantissa = (int(it, 16) for it in word.split(":"))
    exponent = top & SPECIAL_EXPONENT
    if exponent == SPECIAL_EXPONENT:
        size = Fraction(2) ** form.overflow_exponent
    else:
        size = mantissa * Fraction(2) ** (max(exponent, 1) - EXPONENT_BIAS - MANTISSA_BITS + 1)
    return -size if top & SIGN_BIT else size


def last_place(size, form):
    exponent = size.numerator.bit_length() - size.denominator.bit_length()
    exponent = max(exponent, form.least_exponent) if size else form.least_exponent
    return Fraction(2) ** (exponent - form.bits + 1)


def distance(form, our_word, their_word, least_size=0):
    """In units of the last place. Infinite if one is a NaN, or if they are zeros of either sign."""
    if our_word == their_word:
        return 0
    ours, theirs = value_of(our_word, form), value_of(their_word, form)
    if ours is None or theirs is None or ours == theirs:
        return math.inf
    return abs(ours - theirs) / last_place(max(abs(ours), abs(theirs), Fraction(least_size)), form)


def without_sign(word):
    top, colon, mantissa = word.partition(":")
    return f"{int(top, 16) & ~SIGN_BIT:x}:{mantissa}" if colon else word


def has_underflowed(form, *words):
    """Whether errno is set for a result that is not quite zero is up to each library."""
    values = [value_of(word, form) for word in words]
    least_normal = Fraction(2) ** form.least_exponent
    return None not in values and any(values) and all(abs(it) <= least_normal for it in values)


def bound_of(name, form, usual_for_long):
    if name in EXACT:
        return 0
    is_long = form.bits == MANTISSA_BITS
    return LONG_BOUNDS.get(name, usual_for_long) if is_long else BOUNDS.get(name, 1)


def real_agrees(question, ours, theirs):
    name, precision, *_ = question
    form = FORMATS[precision]
    if name in EITHER_ZERO and without_sign(ours[0]) == without_sign(theirs[0]) == ZERO:
        return ours[1:] == theirs[1:]
    bound = bound_of(name, form, LONG_REAL_BOUND)
    worst = max(distance(form, ours[part], theirs[part], name in WITH_ZEROS) for part in (0, 1))
    return worst <= bound and (ours[2] == theirs[2] or has_underflowed(form, ours[0], theirs[0]))


def complex_agrees(question, ours, theirs):
    name, precision, *arguments = question
    form = FORMATS[precision]
    # Beside a NaN, and of the zeros that two infinities give, Annex G leaves most signs open.
    if "nan" in (*arguments, *ours) or {without_sign(it) for it in arguments} == {INFINITY}:
        ours, theirs = ([without_sign(it) for it in words] for words in (ours, theirs))
    bound = bound_of(name, form, LONG_COMPLEX_BOUND)
    size = max(abs(value_of(it, form)) for it in theirs) if name == "cpow" else 0
    return all(distance(form, *pair, size) <= bound for pair in zip(ours, theirs, strict=True))


def parsed_agrees(_question, ours, theirs):
    """Exactly, but for a subnormal number, which glibc may round twice."""
    if len(ours) != len(theirs):
        return False
    theirs = list(theirs)
    for index in (index + 2 for index, word in enumerate(ours) if word == "parsed"):
        form, pair = FORMATS[ours[index - 1]], (ours[index], theirs[index])
        if has_underflowed(form, *pair) and distance(form, *pair) <= 1:
            has_errno = ours[index + 1 :] in (["-"], ["ERANGE"])
            theirs[index : index + 1 + has_errno] = ours[index : index + 1 + has_errno]
    return ours == theirs


JUDGES = {
    "real": real_agrees,
    "complex": complex_agrees,
    "numbers": parsed_agrees,
    "scanf": parsed_agrees,
}


def agrees(family, our_line, their_line):
    if our_line == their_line or family not in JUDGES:
        return our_line == their_line
    (question, _, ours), (their_question, _, theirs) = (
        line.rpartition(" => ") for line in (our_line, their_line)
    )
    judge = JUDGES[family]
    return question == their_question and judge(question.split(), ours.split(), theirs.split())
