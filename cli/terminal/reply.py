from vitae_ledger.cli.terminal.output import Reply as Reply  # FORWARD
from vitae_ledger.cli.terminal.output import echo as echo  # FORWARD
from vitae_ledger.cli.terminal.output import print_reply as print_reply  # FORWARD
from vitae_ledger.cli.terminal.output import text_reply as text_reply  # FORWARD
from vitae_ledger.cli.terminal.results import error_reply as error_reply  # FORWARD

said = text_reply  # FORWARD
show = print_reply  # FORWARD
failure = error_reply  # FORWARD
