"""The `passeur` program, with `FakeTranslator` in its workers."""

import functools

from passeur.cli import main
from service import server
from tests.service.fakes import load_fake

if __name__ == "__main__":
    server.serve = functools.partial(server.serve, load=load_fake)
    main()
