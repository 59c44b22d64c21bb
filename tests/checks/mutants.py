"""Mechanical changes to a function: operators, constants, swapped arguments, dropped lines."""

import ast
import copy

OPERATORS = {
    ast.Add: [ast.Sub],
    ast.Sub: [ast.Add],
    ast.Mult: [ast.Div, ast.Add],
    ast.Div: [ast.Mult, ast.FloorDiv],
    ast.Pow: [ast.Mult],
    ast.BitAnd: [ast.BitOr],
    ast.BitOr: [ast.BitAnd, ast.BitXor],
    ast.Eq: [ast.NotEq],
    ast.Lt: [ast.LtE, ast.Gt],
    ast.LtE: [ast.Lt, ast.GtE],
    ast.NotEq: [ast.Eq],
    ast.Gt: [ast.GtE, ast.Lt],
    ast.GtE: [ast.Gt, ast.LtE],
}
METHODS = {
    "sum": "mean",
    "mean": "sum",
    "any": "all",
    "max": "min",
    "min": "max",
    "argmin": "argmax",
    "floor": "ceil",
    "head": "tail",
    "zeros": "ones",
    "nan": "inf",
}


def variants(node):
    def but(**fields):
        changed = copy.deepcopy(node)
        vars(changed).update(fields)
        return changed

    match node:
        case ast.BinOp(left, op, right):
            yield from (but(op=other()) for other in OPERATORS.get(type(op), []))
            if isinstance(op, ast.Sub | ast.Div):
                yield but(left=right, right=left)
        case ast.Compare(ops=[op]):
            yield from (but(ops=[other()]) for other in OPERATORS.get(type(op), []))
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Constant(bool(value)):
            yield but(value=not value)
        case ast.Constant(int(value)):
            yield from (but(value=value + 1), but(value=value - 1))
        case ast.Constant(float(value)):
            yield from (but(value=value + 0.01), but(value=value - 0.01))
        case ast.Attribute(attr=name) if name in METHODS:
            yield but(attr=METHODS[name])
        case ast.Call(args=args, keywords=keywords):
            yield from (but(args=order) for order in swaps(args))
            yield from (but(keywords=[k for k in keywords if k is not gone]) for gone in keywords)
        case ast.Tuple(elts, ast.Load()) | ast.List(elts, ast.Load()):
            yield from (but(elts=order) for order in swaps(elts))
    if isinstance(node, ast.stmt) and not isinstance(node, ast.FunctionDef):
        yield ast.Pass()


def swaps(items):
    for i in range(len(items) - 1):
        yield [*items[:i], items[i + 1], items[i], *items[i + 2 :]]


def mutants(source):
    """(what changed, the new source) for each mutant."""
    tree = ast.parse(source)
    wording = {id(n) for j in ast.walk(tree) if isinstance(j, ast.JoinedStr) for n in ast.walk(j)}
    for position, node in enumerate(ast.walk(tree)):
        for variant in () if id(node) in wording else variants(node):
            changed = copy.deepcopy(tree)
            target = list(ast.walk(changed))[position]
            target.__class__, target.__dict__ = type(variant), vars(variant)
            before, after = (ast.unparse(n).split("\n")[0] for n in (node, variant))
            yield f"{before} -> {after}", ast.unparse(ast.fix_missing_locations(changed))
