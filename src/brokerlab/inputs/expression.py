"""Values that depend on the cluster, such as `cores + 1` or `min(6GiB, memory / 4)`.

The text is parsed by Python and walked here; it is never executed.
"""

import ast
import operator
import re
from collections.abc import Callable, Mapping
from fractions import Fraction

from brokerlab.inputs import units
from brokerlab.inputs.nearest import suggestion

Names = Mapping[str, int]

_MAX_LENGTH = 200
_WORDS = ("if", "else", "min", "max")
_LITERAL = re.compile(rf"(?<![\w.]){units.NUMBER}(?:[^\W\d_]+| (?!if\b|else\b)[^\W\d_]+)?")
_ARITHMETIC: dict[type, Callable[[Fraction, Fraction], Fraction]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
}
_COMPARISONS: dict[type, Callable[[Fraction, Fraction], bool]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
}


def is_expression(text: str, names: Names) -> bool:
    """Whether `text` is arithmetic, as opposed to a literal or a word."""
    words = re.findall(r"(?<![\w.])[a-z_]+", text.lower())
    return any(word in names for word in words) or bool(re.search(r"[*(]|[\w)] ?\+ |\w [-/] \w", text))


def evaluate(text: str, unit: units.Unit, names: Names) -> Fraction:
    """The value of a literal or an expression, whose literals `unit` reads. Raises ValueError."""
    if not is_expression(text, names):
        return unit(text)
    if len(text) > _MAX_LENGTH:
        raise ValueError(f"an expression may have {_MAX_LENGTH} characters at most.")
    if text.count("(") != text.count(")"):
        raise ValueError(f"{text!r} has unmatched brackets. Inside [ ] or {{ }}, put it in quotes.")
    values = {name: Fraction(value) for name, value in names.items()}

    def name_literal(match: re.Match[str]) -> str:
        values[name := f"_{len(values)}"] = unit(match[0])
        return name

    source = _LITERAL.sub(name_literal, re.sub(r"(?<=[\w)]) x (?=[\w(])", " * ", text)).lower()
    for word in re.findall(r"\w+", source):
        if word not in values and word not in _WORDS:
            raise ValueError(f"{word!r} in {text!r} is not known. {suggestion(word, names)}")
    try:
        return _value(ast.parse(source, mode="eval").body, values)
    except SyntaxError:
        raise ValueError(
            f"{text!r} cannot be worked out. Use numbers, {', '.join(names)}, + - * /, min(), max() "
            "and `A if B >= C else D`."
        ) from None
    except ZeroDivisionError:
        raise ValueError(f"{text!r} divides by zero.") from None


def _value(node: ast.expr, values: Mapping[str, Fraction]) -> Fraction:
    match node:
        case ast.Name(id=name) if name in values:
            return values[name]
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand, values)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in _ARITHMETIC:
            return _ARITHMETIC[type(op)](_value(left, values), _value(right, values))
        case ast.Call(func=ast.Name(id="min" | "max" as name), args=[_, *_] as arguments, keywords=[]):
            return (min if name == "min" else max)(_value(argument, values) for argument in arguments)
        case ast.IfExp(test=ast.Compare(left=left, ops=[test], comparators=[right])) if (
            type(test) in _COMPARISONS
        ):
            holds = _COMPARISONS[type(test)](_value(left, values), _value(right, values))
            return _value(node.body if holds else node.orelse, values)
    raise SyntaxError
