from vitae_ledger.loading.stream_loader import StreamLoader as StreamLoader  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

Source = StreamLoader  # FORWARD
