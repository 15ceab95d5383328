"""Network exceptions, in words."""

from OpenSSL import SSL
from scrapy.core.downloader.handlers.http11 import TunnelError
from service_identity import CertificateError, VerificationError
from twisted.internet import error as net
from twisted.web._newclient import ParseError

from feedscrape.fetching.wants import FetchError, timed_out

_CERTIFICATE_ADVICE = "If the site uses a private authority, name its certificate file in SSL_CERT_FILE."


def explain(error: BaseException, host: str, proxy: str | None, seconds: float) -> FetchError:
    """What went wrong in a request to `host`, before its body began."""
    while reasons := getattr(error, "reasons", None):
        error = reasons[0].value
    if isinstance(error, VerificationError | CertificateError):
        return FetchError("certificate", f"The certificate of {host} is for another name", "Check the address.")
    if isinstance(error, SSL.Error) and "certificate verify failed" in str(error):
        text = f"The certificate of {host} is not trusted: it is expired, self-signed or incomplete"
        return FetchError("certificate", text, _CERTIFICATE_ADVICE)
    if isinstance(error, SSL.Error):
        text = f"No secure connection to {host} could be agreed"
        return FetchError("certificate", text, "Check that the site serves https on that port.", host_down=True)
    if isinstance(error, TunnelError):
        reply = str(error).partition(" [")[2].removesuffix("]")[:100]
        text = f"The proxy {proxy} refused to connect to {host}: {reply}"
        return FetchError("proxy", text, "Check the proxy's login and rules.", host_down=True)
    if proxy and isinstance(error, net.ConnectError | net.DNSLookupError):
        advice = "Check `http.proxy`, http_proxy and https_proxy."
        return FetchError("proxy", f"The proxy {proxy} cannot be reached", advice, host_down=True)
    if isinstance(error, net.TimeoutError | net.TCPTimedOutError):
        return timed_out(host, seconds)
    if isinstance(error, net.ConnectionRefusedError):
        return FetchError("refused", f"{host} refused the connection", host_down=True)
    if isinstance(error, net.ConnectError):
        return FetchError("refused", f"{host} cannot be reached: {str(error).rstrip('.')}", host_down=True)
    if isinstance(error, ParseError | ValueError):
        return FetchError("protocol", f"{host} did not answer in valid HTTP", host_down=True)
    return FetchError("reset", f"{host} closed the connection without an answer", host_down=True)
