"""`handrail inbox`, and the accounts and tokens of those who use it."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from handrail.cli import connect, output
from handrail.cli.options import AsJson, Model, group

if TYPE_CHECKING:
    from handrail.people.accounts import Account, Accounts
    from handrail.people.credentials import Credentials

accounts_app = group("Manage who can sign in to the inbox.")
tokens_app = group("Manage tokens for the API and for HANDRAIL_TOKEN.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="The account's name.")]
Groups = Annotated[
    list[str] | None,
    typer.Option("--group", metavar="GROUP", help="A reviewer group; repeat it for several."),
]
_ROLES = "viewer, reviewer or admin."


def register(app: typer.Typer) -> None:
    app.command()(inbox)
    app.add_typer(accounts_app, name="accounts")
    app.add_typer(tokens_app, name="tokens")


def inbox(
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="0 takes any free one. [default: 8420]"),
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Where to listen. [default: 127.0.0.1]")
    ] = None,
    model: Model = None,
) -> None:
    """Serve the web inbox and its JSON API."""
    from handrail.engine.engine import Engine
    from handrail.web.serving import serve

    with Engine(model=model) as engine:
        serve(engine, host=host, port=port)


@accounts_app.command()
def add(
    name: Name,
    role: Annotated[str, typer.Option("--role", metavar="ROLE", help=_ROLES)] = "reviewer",
    groups: Groups = None,
    password: Annotated[
        bool, typer.Option("--password", help="Ask for a password, or read it from a pipe.")
    ] = False,
) -> None:
    """Add an account. Without --password, it gets a one-time sign-in link."""
    secret = _read_password() if password else None
    with _people() as (accounts, _):
        account = accounts.add(name, role, groups or (), secret)
    print(f"Added {_described(account)}.")
    if not password:
        link(account.name)


@accounts_app.command("list")
def list_accounts(as_json: AsJson = False) -> None:
    """List accounts."""
    from dataclasses import asdict

    with _people() as (accounts, _):
        found = accounts.all()
    if as_json:
        output.print_json([asdict(account) for account in found])
    else:
        print("\n".join(map(_described, found)) or "There is no account yet.")


@accounts_app.command()
def change(
    name: Name,
    role: Annotated[str | None, typer.Option("--role", metavar="ROLE", help=_ROLES)] = None,
    groups: Groups = None,
) -> None:
    """Change a role, or replace the groups. --group '' leaves none."""
    with _people() as (accounts, _):
        account = accounts.change(name, role=role, groups=groups or None)
    print(_described(account))


@accounts_app.command("password")
def set_password(name: Name) -> None:
    """Set a password, asked for or read from a pipe, and end the account's sessions."""
    secret = _read_password()
    with _people() as (accounts, _):
        accounts.set_password(name, secret)
    print("The password is set.")


@accounts_app.command()
def link(name: Name) -> None:
    """Print a sign-in link that works once, within a day."""
    from handrail.people.credentials import LINK_LIFETIME, Credentials
    from handrail.web.options import InboxOptions

    with connect.engine() as engine:
        address = InboxOptions.of(engine.settings).last_address(engine.settings)
        secret = Credentials(engine.journal.database).issue("link", name, LINK_LIFETIME)
    print(f"Sign in, once: {address}/sign-in?link={secret}")


@accounts_app.command()
def disable(name: Name) -> None:
    """Shut an account out and revoke its tokens. Its decisions stay in the journal."""
    with _people() as (accounts, _):
        account = accounts.change(name, disabled=True)
    print(_described(account))


@accounts_app.command()
def enable(name: Name) -> None:
    """Let a disabled account in again."""
    with _people() as (accounts, _):
        account = accounts.change(name, disabled=False)
    print(_described(account))


@tokens_app.command()
def create(
    name: Name,
    label: Annotated[str, typer.Option(metavar="TEXT", help="What it is for.")] = "",
    days: Annotated[
        int | None, typer.Option(min=1, max=36500, metavar="N", help="Let it expire.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Print a new token for an account. It is shown only now."""
    with _people() as (_, credentials):
        token = credentials.issue("token", name, timedelta(days) if days else None, label)
    if as_json:
        output.print_json({"id": token.split("_")[1], "token": token})
    else:
        print(token)


@tokens_app.command("list")
def list_tokens(as_json: AsJson = False) -> None:
    """List the tokens that work."""
    from handrail.cli import formats
    from handrail.engine.views import moment

    with _people() as (_, credentials):
        tokens = credentials.live("token")
    rows = [
        {
            "id": token.id,
            "account": token.account,
            "label": token.label,
            "created_at": moment(token.created_at).isoformat(timespec="seconds"),
            "expires_at": moment(end).isoformat(timespec="seconds") if end else None,
        }
        for token in tokens
        for end in [token.expires_at]
    ]
    if as_json:
        output.print_json(rows)
    elif not rows:
        print("There is no token.")
    else:
        table = formats.table("TOKEN", "ACCOUNT", "LABEL", "CREATED", "EXPIRES")
        for row in rows:
            table.add_row(*(output.safe(cell or "") for cell in row.values()))
        output.console().print(table)


@tokens_app.command()
def revoke(token: Annotated[str, typer.Argument(metavar="ID", help="Its id, or itself.")]) -> None:
    """Make a token stop working at once."""
    with _people() as (_, credentials):
        credentials.revoke(token)
    print("The token is revoked.")


@contextmanager
def _people() -> Iterator[tuple["Accounts", "Credentials"]]:
    from handrail.people.accounts import Accounts
    from handrail.people.credentials import Credentials

    with connect.engine() as engine:
        yield Accounts(engine.journal.database), Credentials(engine.journal.database)


def _read_password() -> str:
    """Never from an argument, which other users and the shell's history can read."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    return sys.stdin.readline().rstrip("\r\n")


def _described(account: "Account") -> str:
    groups = f" in {', '.join(account.groups)}" if account.groups else ""
    state = ", disabled" if account.disabled else ""
    return output.safe(f"{account.name} ({account.role}{groups}{state})")
