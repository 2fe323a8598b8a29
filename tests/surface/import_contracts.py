"""The kinds of contract for .importlinter that import-linter does not have."""

import graphlib
import sys

from importlinter import Contract, ContractCheck, fields, output


class _DirectImports(Contract):
    def check(self, graph, verbose):
        wrong = [
            f"{importer} -> {imported}"
            for importer in sorted(graph.modules)
            for imported in sorted(graph.find_modules_directly_imported_by(importer))
            if not self.allows(graph, importer, imported)
        ]
        return ContractCheck(kept=not wrong, metadata={"wrong": wrong})

    def render_broken_contract(self, check):
        for line in check.metadata["wrong"]:
            output.print_error(line)


class Only(_DirectImports):
    """A package imports nothing but itself and what is listed. `stdlib` stands for the standard library.

    An exception such as `numpy in batch` allows a library in the modules and packages of one name.
    """

    package = fields.StringField()
    allowed = fields.SetField(subfield=fields.StringField())
    exceptions = fields.SetField(subfield=fields.StringField(), default=set())

    def allows(self, graph, importer, imported):
        top = imported.partition(".")[0]
        return (
            importer.partition(".")[0] != self.package
            or top in {self.package, *self.allowed}
            or any(f"{top} in {part}" in self.exceptions for part in importer.split("."))
            or ("stdlib" in self.allowed and top in sys.stdlib_module_names)
        )


class GamesApart(_DirectImports):
    """A game's modules are imported only by that game's, and where games are registered.

    Each package in doubloon_rules is a game, so a new one is held to this without being listed. That covers
    its folders in the SDK, the rules, the sample bots and the presentation.
    """

    registries = fields.SetField(subfield=fields.StringField())

    def allows(self, graph, importer, imported):
        games = {
            name.rpartition(".")[2]
            for name in graph.find_children("doubloon_rules")
            if graph.find_children(name)
        }
        return importer in self.registries or games & set(imported.split(".")) <= set(importer.split("."))


class NoPrivateImports(_DirectImports):
    """A module whose name begins with an underscore is imported only by its own top-level package."""

    def allows(self, graph, importer, imported):
        return "._" not in imported or importer.partition(".")[0] == imported.partition(".")[0]


class NoCycles(Contract):
    """No module imports itself through any chain of others."""

    def check(self, graph, verbose):
        imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(reversed(check.metadata["cycle"])))
