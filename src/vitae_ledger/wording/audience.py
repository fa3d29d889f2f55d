from vitae_ledger.wording.characters import Audience as Audience  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip
