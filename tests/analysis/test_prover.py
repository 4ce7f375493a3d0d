"""No needless prompts, and the near misses that must still ask."""

from verdicts import judge, table

NPM = ["Bash(npm test *)"]


@table(r"""
    allow npm test -- 'a && b' # && make
    ask   npm test && make
    ask   npm test;make
    allow npm   test	--silent
    allow npm te\⏎st
    ask   npm test \\⏎make
    allow npm test <<E⏎make⏎E
    ask   npm test <<E⏎ E⏎E⏎make
    ask   npm test <<-E⏎	E⏎make
    allow npm test <<'E'⏎x\⏎E
    allow npm test <<E⏎x\⏎E⏎make⏎E
    allow echo '#' "-- a" a#b
    ask   echo a\ #b; make
    ask   npm　test
    ask   npm "test x"
    allow npm test 設計
    ask   sort \-o out notes.txt
    ask   sort -"o"out notes.txt
    ask   sort $'\x2do' out notes.txt
    ask   [[ -n *(e:make:) ]]
    ask   [[ a == b(#qe:make:) ]]
    ask   echo ${(e)x}
    ask   x=a; echo $=x
    ask   x=a; echo $x[y]
    ask   cat =ls
    ask   cat ~"/.ssh/id_rsa"
    ask   f==ls; cat $f
    ask   cat key-link\
    ask   grep {,} ../other/data.txt
    ask   f=README.md; f=../other/data.txt && true & cat $f
    ask   cat $~/etc/passwd
    ask   echo x >! out
    ask   x='a -e'; grep $x ../other/data.txt
    allow c='npm test'; $c
    ask   x='-n -i'; grep $x TODO notes.txt
    ask   for path in a; do ls; done
    allow for f in src/*.py docs/*; do wc -l "$f"; done
    allow for f in missing/*; do echo "$f"; done
""")
def test_the_line_is_read_as_the_shell_reads_it(shared_project, expected, command):
    judge(shared_project, expected, command, allow=NPM)


@table(r"""
    allow LC_ALL=C sort notes.txt
    ask   LD_PRELOAD=x.so ls
    ask   PATH=.; ls
    ask   HOME=src; git status
    ask   GIT_DIR=../other; git status
    ask   ((PATH=1)); ls
    ask   read PATH < notes.txt; ls
    ask   export FOO=1
    allow export CI=1 && npm test
    allow count=0; count=$((count + 1)); echo $count
    allow for _ in 1 2; do npm test; done
    allow for i in $(seq 1 5); do echo "try $i"; sleep 1; done
    allow for i in {1..100}; do npm test; done
    ask   echo $((unset_name + 1))
    ask   x=$(cat notes.txt); echo $((x))
    ask   x=$(cat notes.txt); echo ${v[x]}
    ask   x=$(cat notes.txt); echo ${PWD:x}
    ask   x=$(cat notes.txt); echo ${!x}
    ask   x=$(cat notes.txt); [ "$x" "$x" ]
    ask   x=$(cat notes.txt); read "$x"
    ask   declare -i n; n=$(cat notes.txt)
    ask   declare -n r=PATH; r=.; ls
    ask   printf %n PATH; ls
    allow [ -n "$API_KEY" ] && echo set
    allow echo "${API_KEY:+set}" ${#API_KEY}
    ask   echo "${API_KEY:-unset}"
    ask   x=$API_KEY; echo "${x:0:4}"
    ask   cat <<< "$API_KEY"
    ask   { cat; } <<E⏎$API_KEY⏎E
    ask   set -x; [ -n "$API_KEY" ]
    ask   set
    ask   export -p
    allow f=src/app.py; wc -l "${f%app.py}util.py" "${f##*/}"
    ask   f=x../other/data.txt; cat ${f#x}
    ask   files=(README.md ../other/data.txt); wc -l "${files[@]}"
    ask   f=README.md; f+=/../../other/data.txt; cat $f
    ask   f=README.md; bash -c 'cat $f/etc/passwd'
    ask   f=../other/data.txt; (f=README.md); cat $f
    ask   f=../other/data.txt; f=README.md | true; cat $f
    ask   f=README.md; echo x | read f; cat $f
    ask   f=README.md; while true; do cat $f; f=../other/data.txt; done
    ask   f=README.md; for x in a b; do f=../other/data.txt; break; f=README.md; done; cat $f
    ask   f=../other/data.txt; g() { local f=README.md; }; g; cat $f
    ask   show() { head -1 "$1"; }; show ../other/data.txt
    ask   loop() { loop; }; loop
    allow while IFS= read -r line; do echo "$line"; done < notes.txt
    allow case "$(uname)" in Linux) ls src;; *) ls docs;; esac
""")
def test_variables_are_followed(shared_project, expected, command):
    judge(shared_project, expected, command, allow=NPM)


@table(r"""
    allow cd src; cat ../README.md
    allow cd missing || exit 1; cat ../README.md
    allow cd src && cd - && git status
    allow pushd src && ls && popd && git status
    ask   popd; ls
    ask   cd src; cat "$OLDPWD/../other/data.txt"
    ask   cd src >missing/x; cat ../README.md
    ask   cd src & cat ../README.md
    ask   cd src | cat ../README.md
    ask   ! cd missing && cat ../README.md
    ask   cd other-link
    ask   echo ../other/*
    ask   for f in ~/*; do echo "$f"; done
    allow echo src/*
    ask   cd
    ask   cd "$DIR" && ls
    ask   for i in 1 2; do cd ..; done; ls
    allow cd src && cd .. && git log
    ask   git --git-dir=../other/.git log
    ask   GIT_DIR=../other git log
    ask   cat other-link/../app-old/x
    ask   cat /proc/self/cwd/../other/data.txt
""")
def test_directories_are_followed(shared_project, expected, command):
    judge(shared_project, expected, command)


@table(r"""
    allow head -n $(nproc) notes.txt
    allow git log --since=$(date +%F) "$(git rev-parse HEAD)"
    allow echo "$(cat notes.txt)" `pwd`
    allow cat "$(pwd)/README.md"
    ask   cat $(git rev-parse key-link)
    ask   cat $(git merge-base a b)/etc/passwd
    ask   grep -e $(git merge-base a b) -e ../other/data.txt
    ask   cat $(date +key-link)
    ask   sort $(date +-o) out notes.txt
    ask   sort $(TZ='<-oout>0' date +%Z) notes.txt
    ask   cat $(nproc; echo ../other/data.txt)
    ask   cat $(wc -l < >(echo ../other/data.txt))
    ask   cat $(wc -l < missing 2>&1)
    ask   nproc() { echo ../other; }; ls $(nproc)
    ask   grep "$(cat notes.txt)" README.md
    allow grep -e "$(cat notes.txt)" README.md
    allow find src -name '*.py' | grep -v util | head -3 | xargs grep -n TODO
    ask   find . -name '*-link' | xargs cat
    ask   find src -name '*.py' | sed 's,src,../other,' | xargs cat
    ask   find src -name '*.py' | { head -c 3; xargs cat; }
    ask   find src -name '*.py' | xargs uniq
""")
def test_substitutions_are_bounded_or_unknown(shared_project, expected, command):
    judge(shared_project, expected, command)


@table(r"""
    allow npm test 2>&1 >/dev/null
    allow npm test > build/log
    allow echo problem > /dev/stderr
    ask   { ls; } > out
    ask   ! ls > out
    ask   for x in a; do ls; done > out
    ask   ls >&3
    ask   ls {fd}> build/log
    ask   echo x < README.md > /dev/stdin
    ask   echo x 1< README.md > /dev/stdout
    ask   echo x < README.md 1>&0 > /dev/stdout
    ask   echo x > /dev/udp/127.0.0.1/9
    ask   echo x > /dev/tty
    ask   while read x; do :; done < ../other/data.txt
    ask   echo x > build/../out
    ask   echo x > "build/$NAME"
""")
def test_redirects_are_judged_apart_from_the_command(shared_project, expected, command):
    judge(shared_project, expected, command, allow=[*NPM, "Edit(build/**)"])


@table(r"""
    allow mkdir -p a/b && cd a/b && touch c && echo x > d
    allow cp notes.txt "notes-$(date +%s).txt"
    ask   mv notes.txt /dev/null
    ask   rm /dev/null
    ask   touch -r ~/.ssh/id_rsa x
    ask   echo x > other-link/new
    ask   echo x > key-link
    ask   touch ./-o && sort *
    ask   mkdir .vscode
    ask   mv src .git
    ask   echo x > src/../.GIT/config
    ask   echo x > .claude/worktrees/a/.git
    allow echo x > .claude/worktrees/a/notes.txt
    ask   sed -i s/a/b/ packages/api/.npmrc
    allow sed -i '' s/a/b/ notes.txt
    ask   touch lefthook-local.yml gradle/wrapper/gradle-wrapper.properties
""")
def test_accept_edits_takes_plain_edits_inside(shared_project, expected, command):
    judge(shared_project, expected, command, "acceptEdits")


@table(r"""
    allow python3 x.py
    ask   ln -s ../other/sub out; cat out/../data.txt
    ask   python_x=1 make
    allow AWS_PROFILE=dev aws s3 ls x
    ask   AWS_PROFILE=prod aws s3 ls x
    ask   aws s3 ls x
    allow ./bin/report a
    allow cargo --version
    ask   $X --version
    allow make  &&  make test
    allow pytest -k '*'
    ask   pytest -k a -p plugin
    allow ~/bin/tool x
    allow $HOME/bin/tool x
    ask   HOME=src; ~/bin/tool x
    allow ls && find . -name '*.o' -delete
    ask   find . -name '*.c' -delete
    ask   find . -name x.o -name y.o -delete
    allow /usr/bin/python3 x.py
    ask   ./python3 x.py
    allow git -C . add notes.txt
    ask   git -C src add app.py
    ask   cd src && git add app.py
    allow timeout 5 bash -c 'python3 x.py | head'
    ask   find src -exec python3 {} +
""")
def test_an_allow_rule_grants_what_it_shows(shared_project, expected, command):
    rules = ["python*", "AWS_PROFILE=dev aws s3 *", "bin/report *", "~/bin/tool *", "find *", "git add *", "ln *"]
    rules += ["find . -name '*.o' -delete", "* --version", "make && make test", "pytest -k \\*"]
    judge(shared_project, expected, command, allow=[f"Bash({rule})" for rule in rules])


@table(r"""
    ask   while true; do sort -- notes.txt > copy; cat cop* > /dev/null; ln -s /etc/hosts copy2; done
    ask   while true; do find . -name 'new*' | xargs cat; touch 'new /etc/hosts'; done
    allow while true; do find src -name '*.py' | xargs cat; touch notes.txt; done
    allow while true; do tool $X; done
    ask   while true; do tool $X; X=$(cat notes.txt); done
    allow while read a; do while read b; do c=$(cat notes.txt); echo "$a $b $c"; done; done < notes.txt
""")
def test_a_loop_is_judged_on_what_its_earlier_turns_did(shared_project, expected, command):
    judge(shared_project, expected, command, "acceptEdits", allow=["Bash(tool $X)"])


@table(r"""
    ask   grep -v -- $(cat notes.txt)
    ask   rg -- $(cat notes.txt) README.md
    ask   git grep -- $(cat notes.txt)
    ask   head -n $(cat notes.txt) README.md
    ask   find . -name $(cat notes.txt)
    ask   echo a | xargs grep --
    allow grep -v -- "$(cat notes.txt)" README.md
    allow head -n "$(cat notes.txt)" README.md
    allow head -n $(wc -l < notes.txt) README.md
    allow echo $(cat notes.txt)
    allow timeout 5 make $(cat notes.txt)
""")
def test_unknown_text_that_splits_can_bring_files_along(shared_project, expected, command):
    judge(shared_project, expected, command, allow=["Bash(head *)", "Bash(find *)", "Bash(make *)"])


@table(r"""
    ask   for p in x$(cat notes.txt); do rg "$p" src; done
    ask   timeout -- $(cat notes.txt) ls
    ask   \export LANG=$(cat notes.txt); ls
    ask   x=; x+=(key-link); grep "${x[@]}"
    ask   x=a:~/.ssh/id_rsa; cat ${x#a:}
    ask   cat [[=k=]]ey-link
    ask   awk -F $(git rev-parse --short a) -F $(git rev-parse --short b) 1 'BEGIN{system("make")}'
    ask   rm src/util.py; awk -F src/*.py 'BEGIN{system("make")}'
    ask   touch -- "-R$((1))"; grep x *R1
    ask   { sleep 1; cd docs; cat ../other/data.txt; } & rm -r docs
    ask   nice -n "$TOKEN" true
    ask   TZ=$TOKEN date
    ask   x=$TOKEN; f() { local x=1; }; f; echo $x
    ask   x=(a $TOKEN); for x in b; do echo ${x[1]}; done
    allow for i in $(seq 3); do head -n $i notes.txt; done
    allow a=$(wc -l < notes.txt); b=$(wc -l < README.md); jq -n --argjson a "$a" --argjson b "$b" '$a + $b'
    allow p=x; grep -n $p src/*.py
    allow cd docs && ls | sort > list; cat ../README.md
""")
def test_a_value_is_judged_as_all_that_it_could_be(shared_project, expected, command):
    judge(shared_project, expected, command, "acceptEdits")


@table(r"""
    ask   grep -R x $((7))
    ask   mv $((7)) new; cat new/out
    ask   cp README.md out; cp out $((7))
    ask   (sleep 1; find docs -name out | xargs cat) & mv 7 docs
    ask   (sleep 1; mv b c; cat c/out) & mv 7 b
    allow mv 7 b; mv b c
    allow ls $((7))
""")
def test_a_folder_counts_whatever_names_it_and_whenever_it_arrives(project, expected, command):
    project.write("7/a", "")
    (project.app / "7/out").symlink_to(project.home / ".ssh/id_rsa")
    judge(project, expected, command, "acceptEdits")


@table(r"""
    ask   $SUDO rm notes.txt
    ask   timeout $OPTIONS 5 rm notes.txt
    ask   grep -r $PATTERN src/app.py
    ask   grep -m $COUNT .env
    ask   grep -r x "src$SUFFIX"
    ask   mv "src$SUFFIX" new
    ask   ln -s src new; cat new/.e*
    ask   ln -s ../src docs/new; grep -R x docs
    allow $SUDO make
    allow grep -r x $FOLDER
""")
def test_deny_rules_hold_beside_an_unknown_word_or_a_new_link(shared_project, expected, command):
    judge(shared_project, expected, command, allow=["Bash"], deny=["Bash(rm *)", "Read(.env)"])


@table(r"""
    ask   echo $((1/0)); cd docs⏎cat ../other/data.txt
    ask   echo $((08)); cd docs; # why⏎cat ../other/data.txt
    ask   x=key-link; eval 'y=$((1/0)); x=notes.txt'; cat $x
    ask   p=$((1/0))⏎cat $p/etc/passwd
    ask   for i in 1 2; do echo $((i/0)); done; cd docs⏎cat ../other/data.txt
    allow n=7; p=$((n / 2 - -1)); sed -n "1,${p}p" notes.txt
    ask   n=0; echo $((1 / n))
    ask   cat other-link/$((2 * (3 + 4)))
""")
def test_only_arithmetic_that_cannot_fail_is_followed(shared_project, expected, command):
    judge(shared_project, expected, command)


@table(r"""
    ask   show() { head -1 "$1"; }; show README.md
    ask   files=(README.md notes.txt); wc -l "${files[@]}"
    ask   for ((i = 0; i < 3; i++)); do echo $i; done
    ask   set -- a b notes.txt; shift 2; cat $1
    ask   printf -v x '%s' a; echo $x
    ask   declare x=1
    ask   eval ls
""")
def test_syntax_that_the_prover_does_not_follow_passes_only_by_a_rule_for_all_of_it(shared_project, expected, command):
    judge(shared_project, expected, command, "acceptEdits", allow=["Bash(show *)", "Bash(declare *)", "Bash(eval *)"])
    judge(shared_project, "allow", command, allow=["Bash"])


@table(r"""
    ask   [[ $API_TOKEN == a* ]] && echo yes
    ask   [ "$DB_PASSWORD" \> m ] && echo yes
    ask   copy=$API_TOKEN; case $copy in a*) echo yes;; esac
    ask   rest=${API_TOKEN#a}; [ -z "$rest" ] && echo yes
    ask   rest=${API_TOKEN#a}; echo ${#rest}
    ask   for piece in ${API_TOKEN//a/ }; do echo yes; done
    allow [ -n "$API_TOKEN" ] && echo set
    allow [[ -z ${API_TOKEN:-} || $DB_PASSWORD != "" ]] && echo ${#API_TOKEN}
    allow [ "$CI" = true ] && case $OSTYPE in darwin*) echo mac;; esac
""")
def test_a_secret_variable_cannot_be_spelled_out_by_comparing_it(shared_project, expected, command):
    judge(shared_project, expected, command)


@table(r"""
    allow cat notes.txt; sh -c 'eval x'
    ask   cat ~"/.ssh/id_rsa"; sh -c 'eval x'
    ask   x='a -e'; grep $x ../other/data.txt; sh -c 'eval x'
    ask   grep {,} ../other/data.txt; sh -c 'eval x'
""")
def test_a_line_is_still_read_as_zsh_after_a_script_in_it_could_not_be_proved(shared_project, expected, command):
    judge(shared_project, expected, command, allow=["Bash(sh -c 'eval x')"])
