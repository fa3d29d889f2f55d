"""The limits on one link, and on connections that have shown none. docs/reference/hosting.md states these figures."""

MOST_JSON_BYTES = 64 * 1024
MOST_EXPORT_BYTES = 200 * 1024 * 1024
# A body that stalls for this long is given up.
BODY_PATIENCE_SECONDS = 30
# Requests under way at once, waiting ones included. Behind an HTTP/2 proxy, a page asks for all its files at once.
MOST_OPEN = 100
MOST_OPEN_SHARED = 500
# Connections that have shown no link yet, and how long each has to show one.
MOST_WITHOUT_A_LINK = 2_000
LINK_PATIENCE_SECONDS = 20
