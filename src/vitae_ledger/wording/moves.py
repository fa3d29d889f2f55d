from vitae_ledger.wording.query_lines import scene_news as scene_news  # FORWARD  # noqa: E501,I001,E402,RUF100  # fmt: skip

news = scene_news  # FORWARD
