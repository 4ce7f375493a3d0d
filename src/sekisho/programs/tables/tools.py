"""Interpreters, build tools, formatters and test runners."""

_LINT = "--config=read --ignore-path=read --stdin-filename,--stdin-filepath="
_RUFF = """--config=arg --select= --ignore= --extend-select= --exclude= --extend-exclude= --target-version=
    --line-length= --output-format= -o,--output-file=write --stdin-filename= -q,--quiet --diff:dry"""

TABLE = {
    "python/pypy/py": """code version stop @runners.python | -c=:rest -m=:rest -[WX]= -[bBdEiIOqsSuvxPR]
        --check-hash-based-pycs= -V,--version:version""",
    "node/nodejs": """code version stop | -e,--eval= -p,--print= -pe= -r,--require=arg --import=arg --loader=arg
        --env-file=arg --input-type= -C,--conditions= -c,--check --test --watch -v,--version:version""",
    "perl": """code version stop @runners.line_editor | -e,-E=:given -i?:write -[pnawscWXlTtuU01234567] -I=
        -[MmFCdDx]? -v,--version:version""",
    "ruby": """code version stop @runners.line_editor | -e=:given -i?:write -[pnalwcs] -[0FWx]? -[rIE]= -C=dir
        -v,--version:version""",
    "php": "code version stop | -r= -d= -c=arg -f=read -S= -t= -l -v,--version:version",
    "lua,luajit,rscript,osascript,tsx,ts-node,julia,tclsh,expect,elixir,groovy,ipython": "code stop | -e=",
    "pwsh,powershell,cmd": "code @shells.windows_shell",
    "make/gmake": """scripts version | -C,--directory=dir -f,--file,--makefile=read -j,--jobs? -I,--include-dir=
        --eval=! -o,--old-file= -W,--what-if= -n,--dry-run,--just-print -s,--silent -k,--keep-going -B,--always-make
        -[eiqrw] --no-print-directory --version | runners.target*""",
    "just": """scripts | -f,--justfile=read -d,--working-directory=dir -l,--list -n,--dry-run -s,--show=
        -c,--command=shell:rest | runners.target*""",
    "rake,rails": "scripts | -f,--rakefile=read -T,--tasks= -D,--describe= -e,--environment= | runners.target*",
    "task,invoke,nox,sbt,xcodebuild": "scripts | | runners.target*",
    "cmake": """scripts | -S=arg -B=write -[GDU]= -[CP]=read --build=arg --install=arg -t,--target= --config= --preset=
        -j,--parallel? | arg*""",
    "ctest": "scripts",
    "ninja": "scripts | -C=dir -f=read -[jkldtw]= -n -v,--verbose | runners.target*",
    "meson": "scripts | -C=dir -D= -j,--jobs= -v,--verbose | runners.target*",
    "tox": "scripts @runners.tox | -e= -c=read | runners.target*",
    "gradle/gradlew": """scripts @runners.gradle | -p,--project-dir=dir -x,--exclude-task= -[PD]= --tests= --task=
        -q,--quiet --no-daemon --offline | runners.target*""",
    "mvn/mvnw": """scripts | -f,--file=read -s,--settings=read -pl,--projects= -am -[PDT]= -q,--quiet -B,--batch-mode
        -[oUX] | runners.target*""",
    "vite,next,nuxt,astro,ng,mkdocs,jekyll,hugo,dbt": "sub scripts",
    "json.tool": "| --indent= --sort-keys --json-lines --compact | read write",
    "bazel/bazelisk": "sub scripts | --output_base= --bazelrc=read",
    "gcc,g++,cc,c++,clang,clang++,javac": """version | --version -version:version -o=write -MF=write -[IDLlx]=
        -[abcdefghimnpqrstuvwzABCEFHMOPSUWX]?""",  # a word is one option: `-MMD` holds no `-D`
    "rustc": "| -o=write --edition= -[CLl]=",
    "java": "code version long stop | -version:version -jar=read:rest -cp,-classpath,--class-path=",
    "nm,objdump,readelf,size,otool,ldd": "| | read*",
    "pytest/py.test": "| -[kmpnWor]= -c=read --junitxml,--junit-xml=write --basetemp=remove --tb= --maxfail= -[xqvsl]",
    "coverage": "sub",
    "coverage run": "code stop @runners.python | -m=:rest --source= --rcfile=read --branch -a,--append -p",
    "pre-commit": "sub scripts",
    "prettier": f"| -w,--write:write -c,--check -l,--list-different {_LINT} --parser= --plugin= --log-level= | read*",
    "eslint,stylelint,oxlint,markdownlint": f"""| --fix:write {_LINT} -c=read --ext= --rule= -f,--format=
        --max-warnings= -o,--output-file=write --ignore-pattern= | read*""",
    "biome": "sub",
    "biome check,format,lint,ci": "| --write,--fix,--apply,--apply-unsafe:write --config-path=arg | read*",
    "ruff": "sub",
    "ruff check": f"| {_RUFF} --fix,--fix-only,--add-noqa:write --unsafe-fixes | read*",
    "ruff format": f"| {_RUFF} --check:dry | write*",
    "black,isort,rustfmt": """| --check,--check-only:dry --diff:dry -l,--line-length= -t,--target-version= --config=arg
        --exclude= --profile= --edition= -q,--quiet | write*""",
    "autopep8,yapf,autoflake,clang-format": "| -i,--in-place:write -r,--recursive --style= | read*",
    "gofmt,gofumpt,goimports": "long | -w:write -[lsde] -r= -local= | read*",
    "shfmt": "long | -w,--write:write -[lds] -i= -ln= -ci -bn -sr | read*",
    "rubocop": "| -a,--autocorrect:write -A,--autocorrect-all:write -c,--config=read --only= -f,--format= | read*",
    "shellcheck": "| -[efsSoP]= -x | read*",
}
