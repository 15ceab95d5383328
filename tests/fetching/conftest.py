import ssl
from contextlib import ExitStack

import pytest
import trustme

from tests.fetching.driver import PUBLIC, driver
from tests.server import Site


@pytest.fixture(scope="package")
def authority():
    return trustme.CA()


@pytest.fixture(scope="package")
def fetch(authority):
    with authority.cert_pem.tempfile() as trusted, driver(SSL_CERT_FILE=trusted) as running:
        yield running


@pytest.fixture
def serve():
    """Starts sites that last until the test ends; with a trustme certificate, over TLS."""
    with ExitStack() as stack:

        def start(host="127.0.0.1", certificate=None, port=0):
            tls = None
            if certificate:
                tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
                certificate.configure_cert(tls)
            return stack.enter_context(Site(host, tls, port))

        yield start


@pytest.fixture
def public(serve):
    """A site that the guard takes for public. Names under public.test and other.test lead to it."""
    return serve(PUBLIC)
