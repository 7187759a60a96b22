"""Completes what mkdocstrings reads from the sources with what `help` shows.

The compiled core's stubs have no docstrings, and the methods' defaults stand only in the core, so
both come from the installed package.
"""

import inspect
import re
import textwrap
from pkgutil import resolve_name

import griffe

_ARGS = re.compile(r"^Args:\n((?:    .*\n?)+)", re.MULTILINE)
_ARGUMENT = re.compile(r"^(\w+(?:, \w+)*): ", re.MULTILINE)
_TERM = re.compile(r"^(\w+(?:, \w+)*)\n    ", re.MULTILINE)
# pybind11 begins a docstring with the signature.
_SIGNATURE = re.compile(r"\A\w+\(.*\) -> .*\n*")


class AsHelpShows(griffe.Extension):
    def on_package(self, *, pkg: griffe.Module, **_: object) -> None:
        for member in _walk(pkg):
            if member.path.startswith("rescp._core.") and not member.name.startswith("_"):
                _take_compiled_docstring(member)
        for member in _walk(pkg):
            if member.docstring:
                member.docstring.value = _with_definition_lists(member.docstring.value)
            if member.is_function:
                public = (one for one in member.parameters if not one.name.startswith("_"))
                member.parameters = griffe.Parameters(*public)
        for member in _walk(pkg):
            if member.parent.is_class and not member.docstring:
                _inherit_docstring(member)
        for module in "methods", "parts", "demo":
            for member in _walk(pkg[module]):
                if member.is_function:
                    member.parameters = _evaluated_parameters(member)


def _walk(parent):
    for member in parent.members.values():
        if not member.is_alias:
            yield member
            yield from _walk(member)


def _take_compiled_docstring(member):
    # CoreVerbs exists only in the stubs, for what Model and Panel share.
    try:
        compiled = resolve_name(member.path.replace("CoreVerbs", "Model"))
    except AttributeError:
        return
    if text := _SIGNATURE.sub("", inspect.cleandoc(compiled.__doc__ or "")):
        member.docstring = griffe.Docstring(text, parent=member)


def _inherit_docstring(member):
    for base in member.parent.mro():
        if member.name in base.members and base[member.name].docstring:
            member.docstring = base[member.name].docstring
            return


def _with_definition_lists(text):
    """Turns `Args:` sections, and names above an indented text, into Markdown."""
    text = _ARGS.sub(lambda found: _ARGUMENT.sub(r"\1\n    ", textwrap.dedent(found[1])), text)
    return _TERM.sub(lambda found: "\n`" + found[1].replace(", ", "`, `") + "`\n:   ", text)


def _evaluated_parameters(function):
    """Gives the defaults as values, where the source has the names of constants or `**options`."""
    return griffe.Parameters(
        *(
            griffe.Parameter(
                one.name,
                kind=griffe.ParameterKind[one.kind.name.lower()],
                default=None if one.default is one.empty else repr(one.default),
            )
            for one in inspect.signature(resolve_name(function.path)).parameters.values()
        )
    )
