import pytest
from hypothesis import given, strategies

from sekisho.masking import Secrets, holds_secret, mask, mask_command, mask_input, names_secret
from sekisho.visible import visible, visible_line

RANDOM = "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7cF0hJ3kL6"

# Each secret is between « and ».
SECRETS = [
    f"echo ghp_«{RANDOM}» sk-«ant-api03-{RANDOM}» AKIA«{RANDOM[:16].upper()}»",
    f"echo eyJ«{RANDOM}.{RANDOM}.{RANDOM}»",
    f"git clone https://«{RANDOM}»@example.com/a.git",
    "psql postgres://app:«p@ss»@db/app",
    "redis-cli -u redis://:«hunter»@db",
    "PGPASSWORD=«postgres» psql; ls",
    "export GITHUB_TOKEN='«abc»' DB_PASS=«x.y»&&ls",
    'PASSWORD="«correct horse battery»" ./run',
    "PASSWORD='«Xk9&Lm2#q$z»' ./run",
    'cd app && export DB_PASSWORD="«p&ss;wo(rd)»"; ./run',
    "tool --password '«Xk9&Lm2#q$z»'",
    "PASSWORD='«$ecret»' ./run",
    "STRIPE_KEY=«abcd1234» npm test",
    '$env:API_KEY = "«abc»"',
    """curl -d '{"user": "a", "password": "«a b»"}' x""",
    'curl -d "{\\"password\\":\\"«abc»\\"}" x',
    "cat > c.yml <<EOF\npassword: «hunter»\nclient_secret: «a1b2c3»\nEOF",
    "tool --password «hunter» --api-key=«abc» --token «abc123» -v",
    "tool --key «hunter2hunter2» && sort --key 1,2 a && aws s3api get-object --key reports/2026-01.txt",
    "curl -H 'Authorization: Bearer «abc»' -H 'X-Api-Key:«def»' -H 'Cookie: a=«b»; sid=«c»' x",
    "curl -su admin:«hunter» 'https://x/?access_token=«abc123»&page=2'",
    "mysql -u root -p«hunter» db",
    "sshpass -p '«hunter»' ssh host",
    "docker login -u me -p «hunter» host",
    "echo «hunter» | sudo -S ls",
    f"aws configure set aws_secret_access_key «/{RANDOM}»",
    "psql -c \"create user a with password '«hunter»'\"",
    f"-----BEGIN RSA PRIVATE KEY-----\n«{RANDOM * 2}»\n«aB==»\n-----END RSA PRIVATE KEY-----",
    "Bash(API_KEY=«abc» npm test *)",
    "echo «hunter» | sudo -S sh -c 'make install'",
    "sudo -S bash <<END\n«hunter»\nmake install\nEND",
    "sshpass -p «hunter» ssh -p 22 host",
    'p=«hunter»; mysql -p"$p"',
    "PASSWORD=${PASSWORD:-«hunter»} run",
    "PASSWORD=«a»'«b c»'\"«d»\" run",
    "PGPASSWORD=«postgres» psql -U postgres",
    "TOKEN=«a1b2c3d4e5» run «a1b2c3d4e5»",
    "Invoke-Sqlcmd -Password '«a;b»' -Query (Get-Query)",
    "[[ $PASSWORD == «hunter» ]] && make",
    """if [[ "${API_TOKEN}" != '«a b»' ]]; then make; fi""",
    '[ "«hunter»" = "$DB_PASSWORD" ]',
    "aws ssm put-parameter --name /db/password --value «hunter»",
    "vaultctl put --value=«hunter» --name=api_key",
    'env -i "DB_PASSWORD=«a b»" make',
    "export 'DB_PASSWORD=«a b»'",
    "sudo -u app A=1 'DB_PASSWORD=«a b»' make",
]
HARMLESS = [
    "GIT_CONFIG_KEY_0=http.version2 CACHE_KEY=build-2024 make",
    '[[ $PASSWORD == "$OTHER" || $TOKEN == "" || $NAME == hunter ]]',
    "tool put --name region --value eu-west-1",
    "git commit -m 'fix auth: refresh the token: twice'",
    'TOKEN=$GH_TOKEN PASSWORD="${PW}" API_KEY=$(cat key) SECRET=<yours> run',
    'curl -H "Authorization: Bearer $TOKEN" -u "$USER:$PASS" https://x:8080/a@b',
    "Bash(gh auth token:*)",
    "Bash(PGPASSWORD=* psql *)",
    "npm run test:auth:unit -- --max-token 4096 --password-file x",
    "psql --no-password mydb; mysql -p mydb; mkdir -p a; sort --key=2",
    "PWD=/x SSH_ASKPASS=prog PRIVATE_KEY=~/.ssh/id USE_AUTH=true bypass=all run",
    "password = read_password()",
    "git checkout task-add-a-long-branch-name-here sk-learn-is-a-long-name-too",
    "grep -rn password src",
    "git add TOKEN README; docker run -p 80:80 mysql",
    "PASSWORD_MIN_LENGTH=12 TOKEN_URL=x1y2z3 SSH_AUTH_SOCK=abc123 run",
    'python -c "token=1;run()"',
    "echo PASS: all good",
]
COMMANDS = [
    "TOKEN=$(reboot now)",
    'TOKEN="abc$(reboot now)"',
    "TOKEN=abc`reboot now`",
    "TOKEN= reboot now",
    "TOKEN=abc;reboot now",
    "TOKEN=abc\\\n reboot now",
    'echo "password=";reboot now;echo ""',
    'A="password="x reboot now ""',
    '# "\nA="password="x reboot now ""',
    "eval TOKEN='a reboot now'",
    "trap TOKEN='a reboot now' EXIT",
    "newtool TOKEN='a;reboot now'",
    "newtool x\\;TOKEN='a;reboot now'",
    'TOKEN="a;$(reboot now)"',
    'newtool "a;TOKEN="x;reboot now;echo ""',
    "ssh host TOKEN='a;reboot now'",
    "TOKEN='reboot now'; $TOKEN",
    "echo 'TOKEN=a;reboot now' | sh",
    "cat <<END | sh\nTOKEN=a;reboot now\nEND",
    "echo 'reboot now' | sh -s -- --password-stdin",
    'TOKEN="$(echo reboot now | sh)"',
    "PASSWORD=$(sh <<END\nreboot now\nEND\n)",
    "sudo -S newtool <<END\nhunter\nreboot now\nEND",
    "TOKEN=a;reboot now; echo 'not closed",
    "echo x://a:b;reboot now;@c",
    "echo Cookie: a=b; reboot now",
    "echo Authorization: x\nreboot now",
    "echo -----BEGIN PRIVATE KEY-----\nreboot now\n-----END PRIVATE KEY-----",
]
FRAGMENTS = [
    *"'\"\\$`(){}[]<>|&; \n=:#-,\ud800",
    "password",
    "TOKEN=",
    "mysql -p",
    "sh -c ",
    "<<E\n",
    "${a:-",
    "a1b2c3d4",
]


@pytest.mark.parametrize("marked", SECRETS)
def test_only_the_secret_is_masked(marked):
    text = marked.replace("«", "").replace("»", "")
    expected = "***".join(part.rpartition("»")[2] for part in marked.split("«"))
    assert mask_command(text) == expected
    assert mask(text) == expected
    assert holds_secret(text)
    assert mask(expected) == expected
    assert not holds_secret(expected)


@pytest.mark.parametrize("text", HARMLESS)
def test_references_and_ordinary_words_are_no_secret(text):
    assert mask_command(text) == mask(text) == text
    assert not holds_secret(text)


@pytest.mark.parametrize("text", COMMANDS)
def test_masking_hides_no_command(text):
    assert "reboot now" in mask_command(text)


def test_a_secret_that_is_repeated_does_not_hide_a_program():
    assert mask_command("TOKEN=wipe2024x; ./wipe2024x") == "TOKEN=***; ./wipe2024x"


def test_a_secret_in_one_field_is_hidden_in_the_others():
    sent = {"command": "login --password a1b2c3d4", "description": "Log in with a1b2c3d4", "timeout": 5}
    assert mask_input(sent) == {"command": "login --password ***", "description": "Log in with ***", "timeout": 5}


def test_a_piece_of_a_call_is_masked_as_it_is_in_the_call():
    secrets = Secrets({"command": "echo hunter-two | sudo -S ls"})
    assert secrets.hide("echo hunter-two") == "echo ***"
    assert secrets.hide("unexpected `hunter-t`") == "unexpected `***`"


@given(strategies.lists(strategies.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_any_text_can_be_masked_and_keeps_its_lines(text):
    masked = mask_command(text)
    assert masked == text or "***" in masked
    assert (mask(text) != text) == holds_secret(text)


def test_a_value_in_data_goes_whole():
    assert mask("# it's\npassword = 'a; b c'\n") == "# it's\npassword = '***'\n"
    assert mask("DB_PASSWORD=a&b(c\nPORT=1") == "DB_PASSWORD=***\nPORT=1"


def test_field_names_that_hold_secrets():
    assert all(map(names_secret, ["password", "apiKey", "access_token", "Authorization"]))
    assert not any(map(names_secret, ["max_tokens", "key", "author", "file_path"]))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\x1b[2K\rb\x9b\x7f", r"a\x1b[2K\rb\x9b\x7f"),
        ("\u202eabc\u200b\u2028\xa0", r"\u202eabc\u200b\u2028\xa0"),
        ("\udc80\U000e0041", r"\udc80\U000e0041"),
        ("a\u3164b\ufe0f", r"a\u3164b\ufe0f"),
        ("✔\ufe0f\ufe0f", "✔\ufe0f" + r"\ufe0f"),
    ],
    ids=ascii,
)
def test_hidden_characters_are_written_out(text, shown):
    assert visible(text) == shown


def test_ordinary_text_is_shown_as_it_is():
    text = "設計\u3000メモ か\u3099 葛\U000e0100 é [b]\\n\n\tnext"
    assert visible(text) == text
    assert visible_line("a\n\tb") == r"a\n\tb"
