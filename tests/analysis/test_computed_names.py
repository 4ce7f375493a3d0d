"""Under a rule for every command, a denied name is still found where another command computes it."""

from verdicts import judge, table

POLICY = {"allow": ["Bash"], "deny": ["Bash(rm *)", "Read(.env)", "Read(secrets/**)", "Edit(moved/x)"]}


@table(r"""
    deny  $(echo rX | sed s/X/m/) x
    deny  cat $(echo .enX | sed 's/X$/v/')
    deny  cat $(ls -a | sed -n 1,99p)
    deny  echo .env | sed 's|^|./|' | xargs cat
    deny  echo x | sed 's/^/rm /' | sh
    deny  echo x | sed 's/.*/rm &/' | sh
    deny  find . -name .env -printf '%p\n' | xargs cat
    deny  cat $(find . -name .env -printf '%f ')
    deny  find . -name notes.txt -printf 'rm %p\n' | sh
    deny  printf -v x %s rm; $x y
    deny  printf -v x '%c%c' rr mm; $x y
    deny  printf -v x '%.2s' rmdir; $x y
    deny  printf -v x -- '%s' .env; cat $x
    deny  printf -v x '%s%d' .env; cat ${x%0}
    deny  $(printf -- '%1s' rm) x
    deny  printf '%s\n' 1 2 3 4 5 6 7 8 9 10 .env | while read f; do cat "$f"; done
    deny  printf '%s\n' {1..40} .env {50..60} | while read f; do cat "$f"; done
    deny  printf '%s\n' {1..40} .env {50..60} | while read f && true; do cat "$f"; done
    deny  printf '%s\n' {1..40} .env {50..60} | while read f || [ -n "$f" ]; do cat "$f"; done
    deny  printf '%s\n' {1..40} .env {50..60} | while IFS= read -r f; do g=$f; cat "$g"; done
    deny  printf '%s\n' {1..40} .env {50..60} | while true; do read f || break; cat "$f"; done
    deny  ls -a | while read f; do cat "$f"; done
    deny  find . -type f -print0 | while IFS= read -r -d '' f; do cat "$f"; done
    deny  while read f; do cat "$f"; done < <(ls -a)
    deny  echo a:.env | while IFS=: read a f; do cat "$f"; done
    deny  echo .env > l; while read f; do cat "$f"; done < l
    deny  echo .env > l; cat $(cat l)
    deny  echo .env > l; xargs cat < l
    deny  $(echo RM | tr A-Z a-z) x
    deny  $(echo r-m | tr -d -) x
    deny  cat $(echo .ENW | tr W v | tr '[:upper:]' '[:lower:]')
    deny  $(echo a:rm | cut -d: -f2) x
    deny  cat $(echo x.env | cut -c2-)
    deny  cat $(echo a .env | awk '{print $2}')
    deny  cat $(ls -a | grep env)
    deny  nice $((-5)) rm x
    deny  nice $((0-5)) rm x
    deny  n=-5; nice $((n)) rm x
    deny  nice $((-5**1)) rm x
    deny  f() { :; }; n=-5; nice $((n)) rm x
    deny  nice -n $((5**2)) rm x
    deny  nice $(echo -5) rm x
    deny  false && touch n2.txt; set -- n*.txt .env; cat $2
    deny  false && touch n2.txt; sh -c 'cat $2' _ n*.txt .env
    deny  false && touch n2.txt; f() { cat $2; }; f n*.txt .env
    ask   touch echo rm; mv echo z; [er][cm]* x
    deny  COLUMNS='path[$(rm x)]'
    deny  COLUMNS='path[$(rm x)]' ls
    deny  KEYTIMEOUT='path[$(rm x)]'
    deny  x='path[$(rm x)]'; printf %d x
    deny  printf %ld 'path[$(rm x)]'
    deny  [ -t 'path[$(rm x)]' ]
    deny  grep -r x /dev/stdin <.
    deny  x=$(echo rm); $x y
    deny  echo $(echo .env) | xargs cat
    deny  x=a.env; cat ${x/a/}
    deny  x=a.env; cat ${x:1}
    deny  x=$(echo .env); cat <$x
    deny  cd $(echo secrets); cat key.pem
    deny  for f in $(echo .env); do cat $f; done
    deny  x=$(echo secrets); cd $x && cat *
    deny  x=$(echo .env); export CI=$x; sh -c 'cat $CI'
    deny  echo "$(echo rm x)" | sh
    deny  for f in $(echo .env); do echo $f; done | xargs cat
    deny  { echo .env; } | xargs cat
    deny  (echo rm x) | sh
    deny  echo a | { cat; echo rm x; } | sh
    deny  cat $(echo a; echo .env; echo b)
    deny  cat $(echo .env && echo b)
    deny  echo .env |& xargs cat
    deny  cat ${HOME:+.env}
    deny  cat ${nope:-.en?}
    deny  cat ${nope:-'.env'}
    deny  sh <<<"$(echo rm x)"
    deny  (cd src; sleep 1; touch x) & mv src moved
    allow cat $(echo .env | sed 's/$/.example/')
    allow cat $(echo notes.txt:.env | cut -d: -f1)
    allow { echo .env >names; echo notes.txt; } | xargs cat
    allow echo x >names; cat names >>names; cat $(cat names)
    allow grep -r x $(tool; echo)
    allow set -- src/*.py .env; cat "$1"
    allow printf '%s\n' 'path[$(rm x)]'
""")
def test_a_computed_name_meets_deny_rules(shared_project, expected, command):
    judge(shared_project, expected, command, **POLICY)
