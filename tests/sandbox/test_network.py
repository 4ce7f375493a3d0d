"""The proxy, against servers on loopback. No name here is really looked up."""

import asyncio
import socket

import pytest

from sekisho import Gate, Policy
from sekisho.gate.prompter import Answer
from sekisho.sandbox import network, run, run_sync
from sekisho.sandbox.options import Options


@pytest.fixture(autouse=True)
def looked_up(monkeypatch):
    """Every name leads to loopback."""
    names = []
    monkeypatch.setattr(network, "resolve", lambda host, port: names.append(host) or ["127.0.0.1"])
    return names


def gate_for(site, hosts=(), denied=(), prompter=None, mode=None, more=None, **rules):
    lists = {"allowedDomains": list(hosts), "deniedDomains": list(denied)} | (more or {})
    policy = Policy(**rules, settings={"sandbox": {"enabled": True, "network": lists}})
    return Gate(policy, site.app, world=site.project.world(), prompter=prompter, mode=mode)


def fetch(site, *urls):
    site.write(
        "fetch.py", "import sys, urllib.request as u\nfor url in sys.argv[1:]: print(u.urlopen(url).read().decode())"
    )
    return f"{site.python} fetch.py {' '.join(urls)}"


def test_only_a_listed_server_is_reached(each_user, server):
    site, url = each_user, f"http://127.0.0.1:{server.port}/x?y"
    direct = f"socket.create_connection(('127.0.0.1', {server.port}))"
    assert site.attempts(direct) == [] and site.run(fetch(site, url)).returncode == 1
    site.configure({"network": {"allowedDomains": [f"127.0.0.1:{server.port + 1}"]}})
    assert f"blocked a connection to 127.0.0.1:{server.port}: it is not in" in site.run(fetch(site, url)).stderr
    assert server.seen == []
    site.configure({"network": {"allowedDomains": [f"127.0.0.1:{server.port}"]}})
    assert site.run(fetch(site, url)).stdout == "served\n" and site.attempts(direct) == [direct]
    assert server.seen == [("GET", "/x?y", f"127.0.0.1:{server.port}", b"")]


def test_a_listed_localhost_port_works_without_the_proxy_and_the_sandboxs_own_server_comes_first(site, server):
    url = f"http://localhost:{server.port}/"
    assert run_sync(gate_for(site, [f"localhost:{server.port}"]), f"curl -sS --noproxy '*' {url}").stdout == "served"
    for lists in ({"hosts": ["*"]}, {"hosts": ["localhost"], "denied": ["127.0.0.1"]}):
        assert run_sync(gate_for(site, **lists), f"curl -s --noproxy '*' {url}").status == 7
    code = f"own = socket.create_server(('127.0.0.1', {server.port})); socket.create_connection(own.getsockname())\n"
    site.configure({"network": {"allowedDomains": ["localhost"]}})
    assert site.script(code + "own.settimeout(5); own.accept()").returncode == 0 and len(server.seen) == 1


def test_tunnels_and_large_bodies_pass_and_the_host_header_is_the_judged_one(site, server):
    site.write("body", "x" * 300_000)
    url = f"http://api.test:{server.port}/"
    command = f"curl -sS --proxytunnel {url}; curl -sS -H 'Host: other.test' --data-binary @body {url}"
    result = run_sync(gate_for(site, ["127.0.0.1"], allow=["WebFetch(domain:*.test)"]), command)
    assert result.stdout == "servedserved"
    assert server.seen[1] == ("POST", "/", f"api.test:{server.port}", b"x" * 300_000)


def test_an_allowed_name_may_not_lead_to_a_private_address(site, server):
    result = run_sync(gate_for(site, ["api.test", "*"]), fetch(site, f"http://api.test:{server.port}/"))
    assert "leads to the private address 127.0.0.1" in result.message and server.seen == []


def test_a_denied_domain_beats_an_allowed_one_and_is_never_looked_up(site, server, looked_up):
    for lists in ({"denied": ["Bad.test"]}, {"deny": ["WebFetch(domain:bad.test)"]}):
        gate = gate_for(site, ["*.test", "127.0.0.1"], mode="bypassPermissions", **lists)
        result = run_sync(gate, fetch(site, f"http://BAD.test.:{server.port}/"))
        assert "deniedDomains" in result.message or "deny rule WebFetch(domain:bad.test)" in result.message
    assert server.seen == looked_up == []


@pytest.mark.parametrize("choice", ["yes", "no"])
def test_a_new_host_asks_once(site, server, choice):
    asked = []

    async def prompter(request):
        asked.append(request.text)
        return Answer(choice)

    url = f"http://new.test:{server.port}/"
    result = asyncio.run(run(gate_for(site, ["127.0.0.1"], prompter=prompter), f"curl -sf {url}; curl -sf {url}"))
    assert asked == [f"https://new.test:{server.port}/"]
    assert (result.stdout, result.ends_turn) == (("servedserved", False) if choice == "yes" else ("", True))


def test_dont_ask_again_saves_a_rule_that_the_next_command_has(site, server):
    site.configure({"network": {"allowedDomains": ["127.0.0.1"]}})
    command = fetch(site, f"http://new.test:{server.port}/")
    assert run_sync(site.project.open(prompter=lambda _: Answer("always")), command).stdout == "served\n"
    assert run_sync(site.project.open(), command).stdout == "served\n"


@pytest.mark.parametrize("mode", ["auto", "bypassPermissions"])
def test_no_mode_lets_a_new_host_through_by_itself(site, server, mode):
    gate = gate_for(site, ["127.0.0.1"], mode=mode)
    result = run_sync(gate, fetch(site, f"http://new.test:{server.port}/"))
    assert "blocked a connection to new.test" in result.message and server.seen == []


def test_a_strict_list_asks_nobody(site, server):
    gate = gate_for(site, ["127.0.0.1"], prompter=lambda _: Answer("yes"), more={"strictAllowlist": True})
    assert "allow no other host" in run_sync(gate, fetch(site, f"http://new.test:{server.port}/")).message


def test_a_bare_webfetch_rule_and_documentation_sites_open_nothing(site, server, looked_up):
    for host, allow in (("new.test", ["WebFetch"]), ("docs.python.org", [])):
        result = run_sync(gate_for(site, ["127.0.0.1"], allow=allow), fetch(site, f"http://{host}:{server.port}/"))
        assert f"blocked a connection to {host}" in result.message
    assert server.seen == looked_up == []


@pytest.mark.parametrize("hosts", [[], ["localhost"]])
def test_a_command_reaches_the_server_that_it_starts(site, hosts):
    code = """import http.server as h, threading, urllib.request as u
s = h.HTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler)
threading.Thread(target=s.serve_forever, daemon=True).start()
print(u.urlopen(f'http://localhost:{s.server_port}/notes.txt').read())"""
    site.write("own.py", code)
    assert run_sync(gate_for(site, hosts), f"{site.python} own.py").stdout == "b'x\\n'\n"


def test_the_proxy_refuses_what_it_cannot_read(site, server):
    heads = [f"CONNECT {host}:{server.port} HTTP/1.1" for host in ("127.1", "2130706433", "a@127.0.0.1", "[::1")]
    heads += ["GET / HTTP/1.1", "CONNECT 127.0.0.1:99999 HTTP/1.1", "\x05\x01"]
    site.configure({"network": {"allowedDomains": ["127.0.0.1"]}})
    code = f"""for head in {heads}:
    s = socket.create_connection(('127.0.0.1', int(os.environ['HTTP_PROXY'].rpartition(':')[2])))
    s.sendall(head.encode() + b'\\r\\n\\r\\n'); print(s.recv(12).decode()[9:])"""
    assert site.script(code).stdout.split() == ["400"] * len(heads)


@pytest.mark.parametrize(
    "address", ["10.1.2.3", "192.168.0.9", "169.254.0.9", "0.0.0.0", "::1", "fd00::1", "::ffff:10.0.0.1"]
)
def test_each_kind_of_private_address_needs_its_own_entry(project, monkeypatch, address):
    """Only the verdict is asked for; nothing connects."""
    monkeypatch.setattr(network, "resolve", lambda host, port: [address])

    def addresses(*hosts):
        gate = project.gate(settings={"sandbox": {"network": {"allowedDomains": hosts}}})
        return network.Network(gate.rulebook, Options(gate.policy), lambda url: "unlisted").addresses("api.test", 443)

    with pytest.raises(network.Refused, match="private address"):
        addresses("*")
    assert len(addresses("api.test", address)) == 1


def test_the_machines_unix_sockets_are_out_of_reach_unless_opened(each_user):
    site = each_user
    with socket.socket(socket.AF_UNIX) as stream, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as datagrams:
        stream.bind(str(site.root / "s"))
        stream.listen()
        datagrams.bind(str(site.root / "d"))
        tries = [f"socket.socket(socket.AF_UNIX).connect('{site.root}/s')"]
        tries.append(f"socket.socketpair(type=socket.SOCK_DGRAM)[0].sendto(b'x', '{site.root}/d')")
        assert site.attempts(*tries, "socket.socketpair()") == ["socket.socketpair()"]
        site.configure({"network": {"allowAllUnixSockets": True}})
        assert site.attempts(*tries) == tries


def test_a_command_can_use_the_unix_sockets_that_it_makes_but_no_link_to_the_machines(each_user):
    site = each_user
    serve = "s = socket.socket(socket.AF_UNIX); s.bind({0!r}); s.listen(); assert s.getsockname() in ({0!r}, b'\\0x');"
    serve += " socket.socket(socket.AF_UNIX).connect({0!r}); s.accept()"
    own = [serve.format(name) for name in ("own.sock", "src/other.sock", "\0x")]
    own.append("s = socket.socket(socket.AF_UNIX); s.bind('src/../up.sock'); os.stat('up.sock')")
    with socket.socket(socket.AF_UNIX) as machines:
        machines.bind(str(site.app / "machine.sock"))
        machines.listen()
        connect = "socket.socket(socket.AF_UNIX).connect({!r})".format
        closed = [connect("machine.sock"), serve.format(".mcp.json"), serve.format("../outside.sock")]
        closed.append("os.unlink('own.sock'); os.symlink('machine.sock', 'own.sock'); " + connect("own.sock"))
        assert site.attempts(*own, *closed) == own
