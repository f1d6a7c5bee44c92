import ssl
from ipaddress import ip_address

import pytest
import trustme

from skillrail import SkillError, TransientError
from skillrail.sdk.http import transport
from skillrail.sdk.http.transport import is_public

#: Loopback addresses that the `outside` fixture passes off as public.
OUTSIDE, ALSO_OUTSIDE = "127.0.0.2", "127.0.0.3"


@pytest.fixture
def get(step):
    def get(address, allowed=(), **config):
        sandbox = step(lambda ctx: ctx.http.get(address).text, allowed_hosts=allowed, config=config)
        return sandbox.run()["got"]

    return get


@pytest.fixture
def refusal(get):
    def refusal(*args, **config):
        with pytest.raises(SkillError) as raised:
            get(*args, **config)
        return raised.value.code

    return refusal


@pytest.fixture
def outside(site, monkeypatch):
    monkeypatch.setattr(transport, "is_public", lambda a: str(a) in (OUTSIDE, ALSO_OUTSIDE))
    site.names["files.test"] = [[OUTSIDE]]
    site.serve("/", b"hello")


@pytest.mark.parametrize(
    "address",
    "0.0.0.0 127.9.9.9 10.0.0.1 172.16.0.1 192.168.0.1 169.254.0.1 100.64.0.1 192.0.0.100 "  # noqa: SIM905
    "198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fec0::1 fd12::1 ff0e::1 "
    "::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:a00:1:: 2001::1".split(),
)
def test_addresses_that_are_not_public(address):
    assert not is_public(ip_address(address))


@pytest.mark.parametrize("address", ["11.0.0.1", "::ffff:11.0.0.1", "64:ff9b::b00:1", "2600::1"])
def test_addresses_that_are_public(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize(
    "host",
    ["127.0.0.1", "2130706433", "0x7f.1", "127.1", "[::ffff:127.0.0.1]", "a.test", "b@a.test"],
)
def test_loopback_is_refused_however_it_is_spelled(refusal, site, host):
    site.names["a.test"] = [["127.0.0.1"]]
    assert refusal(site.url(host=host)) == "URL_NOT_ALLOWED"
    assert site.dialled == []


@pytest.mark.parametrize(
    "url",
    ["file:///no.pdf", "ftp://a.test/", "a.test/x", "", "http://", "http://a.test:99999"],
)
def test_only_http_is_fetched(refusal, site, url):
    assert refusal(url) == "INVALID_URL"
    assert site.dialled == []


@pytest.mark.parametrize("entry", ["wiki.test", "WIKI.test", "wiki.test:{port}"])
def test_an_allowed_host_is_fetched(get, site, entry):
    site.names["wiki.test"] = [["127.0.0.1"]]
    site.serve("/", b"hello")
    assert get(site.url(host="Wiki.test"), [entry.format(port=site.port)]) == "hello"


@pytest.mark.parametrize("entry", ["iki.test", "test", "wiki.test:1"])
def test_allowing_one_host_allows_no_other(refusal, site, entry):
    site.names["wiki.test"] = [["127.0.0.1"]]
    assert refusal(site.url(host="wiki.test"), [entry]) == "URL_NOT_ALLOWED"


@pytest.mark.parametrize("named", ["http://wiki.test:{port}/api", "wiki.test"])
def test_a_host_that_the_config_names_may_be_private(get, site, named):
    site.names["wiki.test"] = [["127.0.0.1"]]
    site.serve("/", b"hello")
    assert get(site.url(host="wiki.test"), mirrors=[named.format(port=site.port)]) == "hello"


def test_the_config_opens_no_other_port_and_no_host_that_it_redirects_to(refusal, site):
    site.names["wiki.test"] = [["127.0.0.1"]]
    site.serve("/", status=302, Location=site.url(host="wiki.test"))
    assert refusal(site.url(), url="http://127.0.0.1:1/") == "URL_NOT_ALLOWED"
    assert refusal(site.url(), url=site.url()) == "URL_NOT_ALLOWED"
    assert len(site.requests) == 1


def test_a_host_that_the_config_names_is_reached_through_the_proxy(get, site, monkeypatch):
    monkeypatch.delenv("no_proxy")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("http_proxy", site.url())
    site.serve("http://far.test/", b"hello")
    assert get("http://far.test/", url="http://far.test/") == "hello"


def test_one_private_address_among_public_ones_is_enough(refusal, site, outside):
    site.names["files.test"] = [[OUTSIDE, "127.0.0.1"]]
    assert refusal(site.url(host="files.test")) == "URL_NOT_ALLOWED"


def test_a_name_that_changes_its_answer_is_reached_at_the_checked_address(get, site, outside):
    site.names["files.test"] = [[OUTSIDE], ["127.0.0.1"]]
    assert get(site.url(host="files.test")) == "hello"
    assert site.dialled == [OUTSIDE]
    assert site.requests[0].headers["Host"] == f"files.test:{site.port}"


def test_the_next_address_is_tried_when_one_is_down(get, site, outside, monkeypatch):
    def dial(address, *args, **options):
        if address[0] == OUTSIDE:
            raise ConnectionRefusedError
        return site.dial(address, *args, **options)

    monkeypatch.setattr("socket.create_connection", dial)
    site.names["files.test"] = [[OUTSIDE, ALSO_OUTSIDE]]
    assert get(site.url(host="files.test")) == "hello"


def test_each_redirect_is_checked(refusal, site, outside):
    site.serve("/a", status=302, Location="/b")
    site.serve("/b", status=302, Location=site.url("/"))
    assert refusal(site.url("/a", "files.test")) == "URL_NOT_ALLOWED"
    assert site.dialled == [OUTSIDE, OUTSIDE]


def test_a_proxy_in_the_environment_does_not_stand_in_for_the_check(
    get, site, outside, monkeypatch
):
    monkeypatch.delenv("no_proxy")
    monkeypatch.delenv("NO_PROXY", raising=False)
    monkeypatch.setenv("http_proxy", site.url())
    assert get(site.url(host="files.test")) == "hello"
    assert site.dialled == [OUTSIDE]


def test_an_unknown_name_did_not_apply(get, site):
    with pytest.raises(TransientError) as raised:
        get(site.url(host="nowhere.test"))
    assert (raised.value.code, raised.value.applied) == ("HTTP_UNREACHABLE", False)


def test_the_certificate_is_checked_against_the_name(
    get, refusal, site, outside, monkeypatch, tmp_path
):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("files.test").configure_cert(tls)
    site.socket = tls.wrap_socket(site.socket, server_side=True)
    site.names["other.test"] = [[OUTSIDE]]
    assert get(site.url("/", "files.test", "https")) == "hello"
    assert refusal(site.url("/", "other.test", "https")) == "TLS_FAILED"
