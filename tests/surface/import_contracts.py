"""Two kinds of contract for .importlinter that import-linter does not have."""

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
    """A package imports nothing but itself and what is listed. `stdlib` stands for the standard library."""

    package = fields.StringField()
    allowed = fields.SetField(subfield=fields.StringField())

    def allows(self, graph, importer, imported):
        top = imported.partition(".")[0]
        return (
            importer.partition(".")[0] != self.package
            or top in {self.package, *self.allowed}
            or ("stdlib" in self.allowed and top in sys.stdlib_module_names)
        )


class GamesApart(_DirectImports):
    """A game's modules are imported only by that game's, and where games are registered.

    Each package in doubloon_rules is a game, so a new one is held to this without being listed.
    """

    registries = fields.SetField(subfield=fields.StringField())

    def allows(self, graph, importer, imported):
        game = imported.split(".")[1:2]
        rules = ".".join(["doubloon_rules", *game])
        is_game = game and rules in graph.modules and graph.find_children(rules)
        return not is_game or importer in self.registries or importer.split(".")[1:2] == game
