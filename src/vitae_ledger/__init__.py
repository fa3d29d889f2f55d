"""Vitae: an append-only campaign ledger for Vampire: The Masquerade. docs/programmers/library.md is the guide.

The names in public.py are imported lazily, so that the `vitae` command can set up its Ctrl-C handler first.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from vitae_ledger.ledger.catalogue.actions import *  # noqa: F403
    from vitae_ledger.public import *  # noqa: F403
else:

    def __getattr__(name):
        from importlib import import_module, util

        # `from vitae_ledger import migrations` asks here before it looks for the module.
        if not name.isidentifier() or util.find_spec(f"{__name__}.{name}"):
            raise AttributeError(name)
        return globals().setdefault(name, getattr(import_module(f"{__name__}.public"), name))

    def __dir__():
        return __getattr__("__all__")
