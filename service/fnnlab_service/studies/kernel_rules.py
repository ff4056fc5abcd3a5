"""Writing a kernel as a formula, and proving it valid by the closure rules."""

from fnnlab_shared.i18n import _, number
from fnnlab_shared.specs.kernels import Kernel

WRAPPED = {"square": "({})²", "abs": "|{}|", "sin": "sin({})", "tanh": "tanh({})", "norm": "‖{}‖"}


def formula(kernel: Kernel, x: str = "x", y: str = "x′") -> str:
    if kernel.kind == "compose":
        return formula(kernel.of[0], *(WRAPPED[kernel.function].format(each) for each in (x, y)))
    parts = [formula(part, x, y) for part in kernel.of]
    closed = [f"({text})" if " " in text else text for text in parts]
    factor, gamma = (
        number(kernel.factor, "g"),
        "" if kernel.gamma == 1 else number(kernel.gamma, "g") + " ",
    )
    inner = f"{gamma}{x}·{y} {'−' if kernel.coef0 < 0 else '+'} {number(abs(kernel.coef0), 'g')}"
    forms = {
        "linear": f"{x}·{y}",
        "polynomial": f"({inner})^{kernel.degree}",
        "sigmoid": f"tanh({inner})",
        "rbf": f"exp({number(-kernel.gamma, 'g')} ‖{x} − {y}‖²)",
        "constant": factor,
        "sum": " + ".join(parts),
        "product": " × ".join(closed),
        "difference": " − ".join([*parts[:1], *closed[1:]]),
        "scale": f"{factor} × {''.join(closed)}",
        "power": f"({''.join(parts)})^{kernel.degree}",
        "exp": f"exp({''.join(parts)})",
    }
    return forms[kernel.kind].replace("-", "−")


def proof(kernel: Kernel) -> list[str] | None:
    """The rules that build it, from the inside out. None if one step has no rule."""
    rule, parts = _rule(kernel), [proof(part) for part in kernel.of]
    if rule is None or None in parts:
        return None
    steps = [step for part in parts for step in part or ()]
    return list(dict.fromkeys([*steps, f"{formula(kernel)}: {rule}"]))


def _rule(kernel: Kernel) -> str | None:
    match kernel.kind:
        case "linear":
            return _("A scalar product is a kernel.")
        case "polynomial" if kernel.gamma >= 0 and kernel.coef0 >= 0:
            return _("A polynomial of x·x′ with no negative coefficient is a kernel.")
        case "rbf" if kernel.gamma >= 0:
            return _("The Gaussian (RBF) function is a kernel.")
        case "constant" if kernel.factor >= 0:
            return _("A constant that is not negative is a kernel.")
        case "sum":
            return _("A sum of kernels is a kernel.")
        case "product" | "power":
            return _("A product of kernels is a kernel.")
        case "scale" if kernel.factor >= 0:
            return _("A kernel times a number that is not negative is a kernel.")
        case "exp":
            return _(
                "exp of a kernel is a kernel: it is a sum of its powers, with positive factors."
            )
        case "compose":
            return _("A kernel stays one if the same function is applied to both points.")
    return None
