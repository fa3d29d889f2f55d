from vitae_ledger.wording.corrections import CorrectionPreview as CorrectionPreview  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

Preview = CorrectionPreview  # FORWARD
