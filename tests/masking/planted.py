"""Calls with a made-up secret in them, in many spellings. None of them is ever run."""

import json
import shlex

# `{s}` is the secret as one shell word.
COMMANDS = [
    "DB_PASSWORD_PROD={s} deploy-tool up",
    "API_KEY_2={s} deploy-tool up",
    "env PGPASSWORD={s} deploy-tool up",
    "export STRIPE_SECRET_KEY={s}; deploy-tool up",
    "docker run -e MYSQL_ROOT_PASSWORD={s} image",
    "deploy-tool --password {s}",
    "deploy-tool --api-key={s} up",
    "deploy-tool up \\\n  --token \\\n  {s}",
    "deploy-tool --pass'word' {s}",
    "deploy-tool config set api_key {s}",
    "mysql -e 'select 1;' -p{s}",
    "/usr/bin/mysqldump -u root \\\n -p{s} app",
    "redis-cli -h mysql -a {s} ping",
    "sshpass -p {s} scp a host:b",
    "curl 'https://h.example/?a=1&b=2' -u admin:{s}",
    "curl -suadmin:{s} https://h.example/",
    "docker login --password-stdin <<< {s}",
    "docker login --password-stdin <<'END'\n{raw}\nEND",
    "echo {s} | docker login -u me --password-stdin",
    "printf '%s\\n' {s} | tr -d x |\n sudo -S deploy-tool",
    "docker login --password-stdin < <(echo {s})",
    'deploy-tool --password "$(echo {s})"',
    'p={s}; deploy-tool --password "$p"',
    'p={s}; echo "$p" | docker login --password-stdin',
    'PASSWORD={s}; deploy-tool "$PASSWORD"',
    "deploy-tool --password ${{FROM_VAULT:-{s}}}",
    "options=(--password {s}); deploy-tool up",
    "deploy-tool up # was: deploy-tool --password {s}",
]
# A program, and the text that it is given as one word. `{raw}` is the secret as it is.
INLINE = [
    ("python -c", "connect(password='{raw}')"),
    ("python -c", "import subprocess; subprocess.run(['mysql', '-p{raw}'])"),
    ("python -c", "import os\nos.environ['API_KEY'] = '{raw}'\nmain()"),
    ("node -e", 'connect({{user: "a", password: "{raw}"}})'),
    ("psql -c", "ALTER USER a WITH PASSWORD '{raw}'"),
    ("psql -c", "alter role a password '{raw}';"),
    ("mysql -e", "CREATE USER a IDENTIFIED WITH caching_sha2_password BY '{raw}'"),
    ("curl https://h.example/ -d", '{{"user": "a", "password": "{raw}"}}'),
]
# These take only the characters that a header or a URL can hold.
TOKENS = [
    "curl -H 'Authorization: Basic {raw}' https://h.example/",
    "curl -H 'X-Api-Key: {raw}' https://h.example/",
    "curl 'https://h.example/?page=2&access_token={raw}'",
    "pg_dump --format=custom --no-owner --no-privileges --exclude-table-data=audit_log_of_2024 postgres://app:{raw}@h/db",
    "psql 'host=db user=app password={raw}'",
    "cat > settings.yml <<END\ndatabase:\n  password: {raw}\nEND",
    "git clone https://me:{raw}@h.example/a.git",
]
WRAPPERS = [
    lambda line: line,
    lambda line: f"sh -c {shlex.quote(line)}",
    lambda line: f"sudo -u app bash -lc {double_quoted(line)}",
    lambda line: f"docker exec -it db sh -c {shlex.quote(line)}",
    lambda line: f"ssh host {shlex.quote(line)}",
    lambda line: f"bash <<'EOF{len(line)}'\n{line}\nEOF{len(line)}",
    lambda line: f"cd src && {line}",
    lambda line: f"if true; then\n{line}\nfi",
    lambda line: f"echo {'padding ' * 14}; {line}",
    lambda line: f"out=$({line}\n)",
]
INPUTS = [
    lambda secret: {"password": secret},
    lambda secret: {"api_key": secret, "note": "as before"},
    lambda secret: {"headers": {"Authorization": f"Basic {secret}"}},
    lambda secret: {"headers": [["X-Auth-Token", secret]]},
    lambda secret: {"args": ["--password", secret]},
    lambda secret: {"command": "mysql", "args": ["-e", "select 1", f"-p{secret}"]},
    lambda secret: {"argv": ["sh", "-c", f"deploy-tool --password {shlex.quote(secret)}"]},
    lambda secret: {"env": [{"name": "DB_PASSWORD_PROD", "value": secret}]},
    lambda secret: {"credentials": {"first": {"value": secret}}},
    lambda secret: {"body": json.dumps({"clientSecret": secret})},
    lambda secret: {"sql": f"ALTER USER a WITH PASSWORD '{secret}'"},
]


def double_quoted(text):
    return '"' + "".join("\\" + char if char in '$`"\\' else char for char in text) + '"'


def spelled(secret, random):
    """The secret as one shell word."""
    escaped = "".join(char if char.isalnum() else "\\" + char for char in secret)
    return random.choice(
        [
            shlex.quote(secret),
            f"'{secret}'",
            double_quoted(secret),
            escaped,
            f"$'{secret}'",
            f"'{secret[:3]}'{escaped[3:]}",
        ]
    )


def planted(random):
    """A tool, its input, and the halves of its secret, either of which would be a leak."""
    halves = ["Zq" + "".join(random.choices("BCDFGHJKLMNPbcdfghjk", k=5)) + str(random.randrange(10)) for _ in "ab"]
    secret = random.choice(["", "", "&", ";", "|", "!", "#", "@", "(", "*", " "]).join(halves)
    kind = random.choices(["command", "inline", "token", "input"], [5, 2, 2, 2])[0]
    if kind == "input":
        return "mcp__db__connect", random.choice(INPUTS)(secret), halves
    if kind == "command":
        line = random.choice(COMMANDS).format(s=spelled(secret, random), raw=secret)
    elif kind == "inline":
        program, text = random.choice(INLINE)
        line = f"{program} {random.choice([shlex.quote, double_quoted])(text.format(raw=secret))}"
    else:
        line = random.choice(TOKENS).format(raw="".join(halves))
    for wrap in random.choices(WRAPPERS, k=random.randrange(3)):
        line = wrap(line)
    return "Bash", {"command": line}, halves
