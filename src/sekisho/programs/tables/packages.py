"""Package managers and their runners."""

_NPM = """-g,--global --location= --registry=host -C,--prefix=arg -w,--workspace= -ws,--workspaces -s,--silent
    -q,--quiet --include-workspace-root --loglevel= -f,--force --tag= --access= --dry-run -D,--save-dev -E,--save-exact
    -S,--save -P,--save-prod -O,--save-optional --no-save --ignore-scripts --legacy-peer-deps -y,--yes --json
    --userconfig=arg --globalconfig=arg --cache= --otp= --omit= --include= --depth= --scope= --audit-level=
    --script-shell=shell --node-options=! --if-present --no-audit --no-fund --offline --prefer-offline --production
    --package-lock-only --provenance --verbose -v,--version:version"""
_NPX = """code | -c,--call=shell -p,--package= -y,--yes --no --no-install -q,--quiet --bun --registry=host
    -w,--workspace= --prefix= --offline --prefer-offline | command"""
_JS = "pnpm,yarn,bun"
_PNPM = """-F,--filter= --filter-prod= -C,--dir,--cwd=dir -r,--recursive -w,--workspace-root -g,--global --registry=host
    -s,--silent -D,--save-dev,--dev -E,--save-exact,--exact -P,--prod,--production --frozen-lockfile --immutable
    --no-frozen-lockfile --lockfile-only --ignore-scripts --offline --prefer-offline --if-present --parallel --stream
    --reporter= --loglevel= --workspace-concurrency= --store-dir= -f,--force --tag= --access= --otp= --dry-run --json
    --no-git-checks --bun"""
_INDEX = "-i,--index-url,--index,--default-index=host --extra-index-url=host -f,--find-links=network.address"
_UV = f"""--directory=dir --project= -p,--python= -q,--quiet -v,--verbose --offline -n,--no-cache --cache-dir= --color=
    --config-file=read --no-config --no-progress --native-tls --allow-insecure-host=host --frozen --locked --no-sync
    -w,--with= --with-editable= --with-requirements=read --extra= --no-extra= --all-extras --group= --no-group=
    --only-group= --all-groups --dev --no-dev --package= --all-packages --isolated --no-project --active {_INDEX}
    --index-strategy= --resolution= --prerelease= --exclude-newer= --link-mode= --python-platform= -U,--upgrade
    -P,--upgrade-package= --reinstall --reinstall-package= --refresh --refresh-package= --from= --env-file=read"""
_PIP = f"""| -r,--requirement,--requirements=read -c,--constraint=read -e,--editable= -U,--upgrade --user --no-deps
    --pre {_INDEX} --no-index -t,--target=write --prefix=write --root=write -d,--dest=write --break-system-packages
    --system --force-reinstall --no-build-isolation --no-binary= --only-binary= --dry-run -y,--yes --format= | text*"""
_PYTHON = "poetry,pipenv,pdm,hatch,pipx,rye,pixi"
_CONDA = "conda,mamba,micromamba"
_CARGO = """-p,--package= --workspace,--all --exclude= -r,--release --profile= -F,--features= --all-features
    --no-default-features --all-targets --target= --target-dir=write --bin= --example= --test= --lib -j,--jobs=
    --message-format="""
_GO = """-tags= -ldflags= -gcflags= -mod= -modfile=read -overlay=read -p= -exec,-toolexec,-vettool=shell -v -x -a -n
    -race -trimpath -cover"""

TABLE = {
    "npm": f"sub inherit prefixes version @runners.npm | {_NPM}",
    "npm install/i/add/in/ins/inst/insta/instal/isnt/isnta/isntal/isntall": "| | text*",
    "npm uninstall/rm/remove/un/r/unlink,update/up/upgrade/udpate,ci/clean-install/ic/install-clean": "| | text*",
    "npm publish,unpublish,deprecate,undeprecate,pack,version/verison,link/ln,rebuild/rb,dedupe/ddp,prune": "| | text*",
    "npm view/v/info/show,ls/list/ll/la,audit,outdated,explain/why,search/s/se/find,query,diff,fund,doctor": """| |
        text*""",
    "npm login,adduser/add-user,logout,whoami,token,owner/author,access,team,org,profile,star,unstar": "| | text*",
    "npm config/c,get,set,pkg,cache,dist-tag/dist-tags,prefix,root,ping,help,docs/home,repo,bugs,sbom": "| | text*",
    "npm install-test/it,install-ci-test/cit,shrinkwrap,edit,completion,stars,find-dupes": "| | text*",
    "npm init/create/innit": "code | | text arg*",
    "npm run/run-script/rum/urn": "scripts | | text arg*",
    "npm test/t/tst,start,stop,restart": "scripts",
    "npm exec/x": _NPX,
    "npm explore": "code | | text script",
    "npx,bunx,pnpx/pnx": _NPX,
    "corepack": "code | | command",
    "pnpm,yarn/yarnpkg,bun": f"sub inherit scripts @runners.package_program | {_PNPM} | command",
    f"{_JS} install/i,add/a,remove/rm/uninstall/un,update/up/upgrade,list/ls,link/ln,unlink": "| | text*",
    f"{_JS} publish,unpublish,pack,version,outdated,audit,why,info/view,login,logout,config,cache,init": "| | text*",
    "pnpm store,prune,dedupe,rebuild/rb,fetch,approve-builds": "| | text*",
    f"{_JS} test/t": "scripts",
    "pnpm run/run-script": "scripts | | text arg*",
    "yarn,bun run": "scripts stop @runners.package_program | | text arg*",
    f"{_JS} create": "code | | text arg*",
    "pnpm exec,dlx": "code | -c,--shell-mode:shell --package= | command",
    "yarn dlx": "code | -p,--package= -q,--quiet | command",
    "bun x": "code | -p,--package= | command",
    "yarn,bun exec": "code | | script",
    "pnpm recursive/multi/m": "scripts stop @runners.again",
    "yarn npm,global": "stop @runners.again",
    "yarn workspace": "scripts stop @runners.again | | text arg*",
    "yarn workspaces": "sub",
    "yarn workspaces foreach": """scripts stop @runners.again | -A,--all -R,--recursive -p,--parallel -t,--topological
        -i,--interlaced -v,--verbose -W,--worktree -j,--jobs= --from= --include= --exclude= --since? --no-private""",
    "yarn workspaces run": "=yarn run",
    "lerna,turbo,nx": "sub inherit scripts | --scope= -F,--filter= --concurrency= --cwd=dir",
    "lerna,nx exec": "code | --parallel --stream | script",
    "deno": "sub | -q,--quiet",
    "deno run,eval,task,x": "code stop | -A,--allow-all -c,--config=read --env-file?read",
    "deno fmt": "| --check:dry | write*",
    "pip": """sub inherit version | -q,--quiet -v,--verbose --no-cache-dir --cache-dir= --python= --proxy=host
        --log=write --isolated --no-input --no-color --require-virtualenv --disable-pip-version-check --retries=
        --timeout= --trusted-host=host --cert=read --client-cert=read --exists-action= -V,--version:version""",
    "pip install,uninstall,download,wheel,list,show,freeze,check,index,config,cache": _PIP,
    "uv": f"sub inherit version | {_UV} -V,--version:version",
    "uv run": "code | -m,--module -s,--script --exact --no-editable --no-env-file | command",
    "uv sync,lock,add,remove,build,init,tree,export,version": "| -r,--requirements=read -o,--output-file=write | text*",
    "uv venv/virtualenv": "| --seed --clear | write",
    "uv publish": "| -t,--token= -u,--username= --publish-url=host | read*",
    "uv pip,tool,python,cache,self": "sub",
    "uv pip install,uninstall,list/ls,show,freeze,check,tree": _PIP,
    "uv pip sync,compile": "| -o,--output-file=write --system | read*",
    "uv tool run": "code | | command",
    "uv tool install,uninstall,upgrade/update,list/ls": "| --force -e,--editable | text*",
    "uvx": f"code | {_UV} | command",
    _PYTHON: "sub inherit | -C,--directory=dir -P,--project= -q,--quiet -v,--verbose -n,--no-interaction --no-ansi",
    f"{_PYTHON} run": "code | --spec= --python= -e,--environment= --manifest-path= | command",
    f"{_PYTHON} install,add,remove,uninstall,update,upgrade,sync,lock,build,publish,show,list": """| -G,--group=
        -E,--extras= --with= --without= --only= -r,--repository= --source= -u,--username= -p,--password= | text*""",
    "twine": "sub",
    "twine upload,check": "| -r,--repository= --repository-url=host -u,--username= -p,--password= | read*",
    _CONDA: "sub inherit | -n,--name= -p,--prefix= -y,--yes -q,--quiet -v,--verbose --json",
    f"{_CONDA} run": "code | --cwd=dir --no-capture-output --live-stream | command",
    f"{_CONDA} install,create,update/upgrade,remove/uninstall,list,clean": """| -c,--channel= -f,--file=read --all |
        text*""",
    f"{_CONDA} env": "sub",
    "bundle/bundler": "sub",
    "bundle exec/e/ex/exe": "code | --gemfile=read | command",
    "bundle install/i,update,add,remove": "| --path= --without= -j,--jobs= | text*",
    "gem": "sub prefixes version",
    "gem install/i,uninstall,update,push,yank,owner,build,list,info,signin": "| -v,--version= -s,--source,--host=host",
    "gem exec": "code | -g,--gem= -v,--version= | command",
    "composer": "sub inherit prefixes | -d,--working-dir=dir -n,--no-interaction -q,--quiet -v,--verbose",
    "composer install/i,update/u/upgrade,require/r,remove/rm/uninstall,reinstall,show/info,init": "| --dev | text*",
    "composer run-script/run": "scripts | | text arg*",
    "composer exec": "code | | command",
    "cargo": """sub inherit | -q,--quiet -v,--verbose --locked --offline --frozen --color= --config=arg! -Z= -C=dir
        --manifest-path=arg""",
    "cargo build/b,check/c,test/t,clippy,fmt,fix,doc/d,bench,clean,tree,metadata,package,nextest": f"| {_CARGO}",
    "cargo run/r": f"scripts | {_CARGO}",
    "cargo publish,yank,owner,login": f"""| {_CARGO} --registry= --index=host --token= -n,--dry-run --allow-dirty |
        text*""",
    "cargo install,uninstall,add,remove/rm,update,fetch": f"""| {_CARGO} --git=host --path= --version= --branch= --tag=
        --rev= --registry= --index=host --root=write -f,--force --dev | text*""",
    "cargo watch": "code | -x,--exec= -s,--shell=shell -w,--watch= -i,--ignore= -c,--clear | command",
    "rustup": "sub | -q,--quiet -v,--verbose",
    "rustup run": "code stop | --install | text command",
    "go": "sub long inherit | -C=dir",
    "go build,install,vet,list,get,generate,fmt,fix,clean": f"| {_GO} -o=write -f= -json -m -u -cache -modcache",
    "go test": f"""| {_GO} -o=write -run= -skip= -bench= -benchtime= -fuzz= -fuzztime= -count= -timeout= -parallel=
        -cpu= -covermode= -coverpkg= -coverprofile=write -cpuprofile=write -memprofile=write -short -failfast -json
        -c""",
    "go run": f"code stop | {_GO}",
    "go tool": "code | -n | command",
    "go env,version,doc": "| -w -u -json -m -all -src | text*",
    "go mod,work": "sub",
    "dotnet-ef": "=dotnet ef",
    "dotnet ef": "| -p,--project=arg -s,--startup-project=arg -c,--context= -f,--force | text*",
    "dotnet,swift,flutter,dart,mix,pod,nuget": "sub scripts",
    "brew": "sub inherit | -v,--verbose -d,--debug -q,--quiet --cask,--casks --formula -f,--force",
    "brew install/instal,uninstall/remove/rm/uninstal,reinstall,upgrade,update/up,list/ls,info/abv": "| | text*",
    "brew tap,untap,link/ln,unlink,cleanup,search,services,bundle": "| | text*",
    "apt/apt-get/aptitude": """sub inherit | -y,--yes,--assume-yes -q,--quiet -o,--option=! -c,--config-file=read
        -t,--target-release= -f,--fix-broken -s,--simulate,--dry-run --no-install-recommends --purge --reinstall""",
    "apt install,remove,purge,autoremove,update,upgrade,full-upgrade/dist-upgrade,list,search,show": "| | text*",
    "dnf/yum/microdnf,zypper": "sub inherit | -y,--assumeyes -q,--quiet -c,--config=read --enablerepo= --setopt=",
    "dnf,zypper install/in,remove/rm/erase,upgrade/update/up,list,search,info": "| | text*",
    "apk": "sub inherit | -q,--quiet -U,--update-cache --no-cache -X,--repository=host -p,--root= -t,--virtual=",
    "pacman/yay/paru": """| -S,--sync -R,--remove -U,--upgrade -Q,--query -y,--refresh -u,--sysupgrade -[sicn]
        --noconfirm""",
    "dpkg,rpm": "| -i,--install -r,--remove -P,--purge -e,--erase -l,--list -[LsSqaUvh]",
    "snap,flatpak,port,winget,choco,scoop": "sub",
}
