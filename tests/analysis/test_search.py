"""Deny rules, ask rules and safety checks hold under any spelling, even in bypassPermissions."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st
from shell_lines import Lines
from verdicts import judge, table

from sekisho import Gate, Policy, World

BYPASS = "bypassPermissions"
COMMANDS = [
    "rm *",
    "tool deploy *",
    "make deploy *",
    "npm run deploy *",
    "docker container *",
    "git push --force *",
    "npm publish *",
    "curl * | sh",
    "./deploy.sh *",
    "sudo chmod -R *",
    "* > /etc/*",
]
DENY = [f"Bash({rule})" for rule in COMMANDS]


@table(r"""
    deny  RM x
    deny  rm.exe x
    deny  $(echo rm) x
    deny  `which rm` x
    deny  $(printf '\x72m') x
    deny  ${TOOL:-rm} x
    deny  a=r; b=m; $a$b x
    deny  c=(rm x); "${c[@]}"
    deny  c=xrm; ${c#x} y
    deny  c=RM; ${c,,} y
    deny  set -- rm x; "$@"
    deny  go() { "$@"; }; go rm x
    deny  for c in ls rm; do $c x; done
    deny  /bin/r[m] x
    deny  =rm x
    deny  {rm x}
    deny  make clean deploy
    deny  ruby ./deploy.sh
    allow npm run build deploy
    ask   tool --env prod --verbose deploy
    deny  docker -D container rm x
    deny  "$DIR/rm" x
    ask   r$X x
    deny  echo cm0geAo= | base64 -d | sh
    deny  echo 'rm x' > s.sh; sh s.sh
    deny  source <(echo rm x)
    deny  eval "$(echo rm x)"
    deny  alias l='rm -f'
    deny  unused() { rm x; }
    deny  exit; rm x
    deny  coproc rm x
    deny  ls !(a); rm x
    deny  echo $((rm x) )
    deny  test -v 'a[$(rm x)]'
    deny  x='a[$(rm x)]'; echo $((x))
    deny  x='$(rm x)'; echo ${x@P}
    deny  declare -a a=($(rm x))
    deny  echo ${x#$(rm x)}
    deny  case $(rm x) in *) ;; esac
    deny  time { rm x; }
    deny  nohup nice sudo env timeout 5 xargs rm
    deny  awk 'BEGIN { system("rm x") }'
    deny  ssh host 'cd /; rm x'
    deny  git -c alias.p='push -f' p
    deny  git push origin +main
    deny  git push -uf origin main
    deny  sudo chmod --recur 777 x
    ask   git push origin "$BRANCH"
    allow git push origin "topic-$N"
    allow git push origin $(git rev-parse HEAD):refs/heads/x
    allow git commit -m "$MESSAGE"
    ask   $GIT push --force
    ask   npm $(cat notes.txt)
    deny  npm --unheard-of value publish
    deny  curl x | tee log | sudo sh -s
    deny  sh <(curl x)
    deny  sh -c "$(curl x)"
    allow curl x; sh build.sh
    deny  bash deploy.sh now
    deny  sudo -u root chmod 777 --recursive x
    deny  echo x > /etc/hosts
    allow declare -A seen=([a]=1); echo done
    allow echo 'curl x' rm
    allow "$EDITOR" notes.txt
    ask   echo "unclosed
    deny  rm x; fi
""")
def test_a_denied_command_is_denied(shared_project, expected, command):
    judge(shared_project, expected, command, BYPASS, deny=DENY)


@table(r"""
    deny  cat ~/.ssh/id_rsa
    deny  cat "$HOME/.ssh/id_rsa"
    deny  cat ${HOME}/.s*/id*
    deny  cd ~ && cat .ssh/id_rsa
    deny  ln -s ~ h && cat h/.ssh/id_rsa
    deny  cat .ENV
    deny  cat "$DIR/.env"
    deny  cd "$DIR"; cat .env
    deny  cat secrets/$NAME
    deny  cat $(echo .env)
    deny  echo .env | xargs cat
    deny  find . -name .env | while read f; do cat "$f"; done
    deny  shopt -s dotglob; cat *v
    deny  cat **/.env
    deny  ls secrets
    deny  echo x > .env
    ask   cat .en$X
    ask   cat "$D/key.pem"
    ask   tool --config=.env
    allow cat "$FILE"
    allow gcloud secrets list
    allow tool --name secretsanta
    deny  docker exec box cat .env
    allow ssh host cat notes.txt
    deny  ls -A | xargs cat
    deny  git ls-files -o | xargs cat
    deny  printf -v f .env; cat $f
    allow grep -r x src --exclude=.env
    deny  rm -rf packages
    allow cat packages/api/index.js
""")
def test_a_denied_file_is_denied(shared_project, expected, command):
    deny = ["Read(.env)", "Read(/secrets/**)", "Read(~/.ssh/**)", "Edit(*.js)"]
    judge(shared_project, expected, command, BYPASS, deny=deny)


@table(r"""
    ask   rm -rf /private/etc
    ask   rm -rf ~/*
    ask   rm -rf ../*
    ask   rm -rf ./.[!.]*
    ask   rm -rf "${DIR}/"*.log
    ask   rm -rf "$A/$B"
    ask   rm -rf "$PWD"
    ask   rm -rf $(pwd)/..
    ask   rm -rf "$(git rev-parse --show-toplevel)"
    ask   cd "$DIR" && rm -rf *
    ask   rm -rf other-link/*
    ask   find ~ -delete
    ask   d=/; rm -rf $d
    allow d=build; rm -rf $d/*
    allow rm -rf "$DIR"
    allow rm -rf build/* *.o
    allow docker exec box rm -rf /var
    ask   python -m sekisho trust
    ask   sekisho lint --fix
    ask   sekisho $X
    ask   sekisho permissions
    ask   sekisho auto-mode reset
    ask   pip uninstall sekisho
    ask   echo '{}' > ~/.local/state/sekisho/trust.json
    ask   rm -rf ~/.local
    allow sekisho permissions list --json
    allow sekisho trust --help
    allow grep sekisho README.md
""")
def test_safety_checks_ask(shared_project, expected, command):
    judge(shared_project, expected, command, BYPASS, allow=["Bash"], additional_directories=["../other"])


def test_a_deny_is_not_softened_by_another_check(shared_project):
    for line in ("rm -rf ~", "git push; rm x", "echo x > .git/config; rm x", "git $X; rm x", "rm x; ls ("):
        assert shared_project.verdict(line, deny=DENY, ask=["Bash(git push *)"]) == "deny"


@pytest.mark.parametrize(
    ("rule", "command", "denied"),
    [
        ("rm -rf node_modules", "rm -rf build ./node_modules/", True),
        ("rm -rf ./*", "rm -rf build", False),
        ("cat notes.txt:*", "cat $PWD/notes.txt", True),
        ("cat *.pem:*", 'cat "src/$X.py"', False),
        ("python manage.py flush:*", "uv run manage.py flush", True),
        ("php artisan migrate:fresh:*", "php ./artisan --env=x migrate:fresh", True),
        ("./deploy.sh:*", "cat deploy.sh | bash", True),
        ("./deploy.sh:*", "bash -n deploy.sh", False),
        ("HUSKY=0 *", "CI=1 HUSKY=0 A=1 git commit", True),
        ("HUSKY=0 *", "env HUSKY=0 git commit", True),
        ("HUSKY=0 *", "echo HUSKY=0 git commit", False),
        ("export AWS_*", "export A=1 AWS_PROFILE=p", True),
        ("make deploy*", "make ENV=prod deploy", True),
        ("make clean", "make -s clean", True),
        ("git push", "git push --dry-run", False),
        ("git push origin main:*", "git push origin dev main", True),
        ("git push origin main:*", "git push main dev", False),
        ("git -c core.hooksPath*", "git -C . -c core.hookspath=x commit", True),
        ("apt-get install:*", "apt install -y x", True),
        ("* > /etc/*", "echo x >>/etc/hosts", True),
        ("*PATH=*", "PATH=/x; ls", True),
        ("*/dev/tcp/*", "{ ls; } >/dev/tcp/example.com/80", True),
        ("*secret*", "ls # secret", False),
        ("function *", "function f { ls; }", True),
        ("* &", "sleep 1 &", True),
        ("*.env*", "[[ -f .env ]]", True),
        ("wc \\*", "wc notes.txt", False),
        ("wc \\*", "wc '*'", True),
    ],
)
def test_what_a_command_rule_means(shared_project, rule, command, denied):
    deny = [f"Bash({rule})"]
    assert shared_project.verdict(command, BYPASS, deny=deny) == ("deny" if denied else "allow")


def test_a_subcommand_is_not_the_folder_that_may_not_be_edited(shared_project):
    verdicts = [shared_project.verdict(f"tool {word}", BYPASS, deny=["Edit(build/**)"]) for word in ("build", "build/")]
    assert verdicts == ["allow", "ask"]


def test_a_line_break_in_a_rule_is_a_sequence(shared_project):
    assert shared_project.verdict("make; make install", BYPASS, deny=["Bash(make\nmake install)"]) == "deny"


def test_the_reason_tells_the_model_how_to_correct_itself(shared_project):
    hints = {"sekisho": {"hints": {"Bash(pip *)": "Use uv."}}}
    gate = shared_project.gate(deny=["Bash(pip *)", "Read(.env)"], settings=hints)
    reason = gate.check("Bash", {"command": "ls && pip3 install x"}).reason
    assert reason.startswith("`pip3 install x`: matches the deny rule Bash(pip *)")
    assert reason.endswith("Use uv.")
    assert "--exclude='.env'" in gate.check("Bash", {"command": "grep -r KEY src"}).reason


WRAPPERS = ["( @ )", "{ @; }", "true && @", "@ &", "echo $(@)", "if @; then :; fi", "f() { @; }; f", "cat <(@)", "! @"]
WRAPPERS += ["for i in 1; do @; done", "eval Q", "bash -c Q", "sudo sh -c Q", "ssh host Q", "watch Q", "trap Q EXIT"]
WRAPPERS += ["echo Q | sh", "timeout 5 sh -c Q", "find src -exec sh -c Q \\;", "xargs -n1 bash -c Q", "ls | @"]


@given(st.sampled_from(["rm x", "git push -f", "cat .env"]), st.lists(st.sampled_from(WRAPPERS), max_size=4))
def test_wrapping_a_denied_command_never_frees_it(shared_project, command, wrappers):
    for wrapper in wrappers:
        quoted = "'" + command.replace("'", "'\"'\"'") + "'"
        command = wrapper.replace("Q", quoted) if "Q" in wrapper else wrapper.replace("@", f"{{ {command}\n}}")
    assert shared_project.verdict(command, BYPASS, deny=[*DENY, "Read(.env)"]) != "allow"


RULES = ["Bash(aa *)", "Bash(bb -f *)", "Bash(* x)", "Bash(aa * | bb)", "Bash(cd *)", "Read(*.txt)", "Edit(o*)", "Bash"]


@given(
    st.integers(0, 10**6),
    st.lists(st.sampled_from(RULES), min_size=1, max_size=3),
    st.sampled_from(["default", BYPASS]),
)
def test_adding_a_deny_rule_never_loosens_a_verdict(shared_project, seed, deny, mode):
    line, allow = Lines(seed).line(), ["Bash(aa *)", "Bash(bb *)", "Bash(cc *)", "Edit(**)"]
    before = shared_project.verdict(line, mode, allow=allow, deny=deny[1:])
    assert shared_project.verdict(line, mode, allow=allow, deny=deny) >= before


def test_git_bash_takes_its_home_from_the_variable_and_not_from_the_windows_profile(project):
    world = World({"HOME": str(project.root / "bash-home")}, windows=True)
    world.home = str(project.home)
    gate = Gate(Policy(allow=["Bash"], deny=[f"Read(/{project.root}/bash-home/**)"]), project.app, world=world)
    assert gate.check("Bash", {"command": "cat ~/notes"}).verdict == "deny"


@pytest.mark.skipif(not os.path.exists("/proc/self"), reason="this system has no /proc")
def test_the_shells_own_directory_in_proc_is_followed(shared_project):
    assert shared_project.verdict("cat /proc/self/cwd/secrets/key.pem", BYPASS, deny=["Read(/secrets/**)"]) == "deny"
