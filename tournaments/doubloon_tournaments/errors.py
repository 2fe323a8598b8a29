"""The error that is nobody's input and no bot's fault."""


class MachineFailure(RuntimeError):
    """The machine or the referee failed. Finished work is kept."""
