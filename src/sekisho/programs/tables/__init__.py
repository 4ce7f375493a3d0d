"""The data of the program table, by kind of program. All entries of one program stay in one module."""

# The programs in each module, so that a command imports only the one that it needs.
PROGRAMS = {
    "files": """basename chflags chgrp chmod chown cp dd df dirname ditto du fd fdfind file find gcp gfind gmv grm
        install link ln ls mkdir mkfifo mktemp mv readlink realpath rimraf rm rmdir setfacl shred stat touch trash
        trash-put tree truncate unlink""",
    "text": """ack ag awk b2sum base32 base64 bat batcat bzgrep cat cksum cloc cmp colordiff column comm csplit cut
        delta diff diff3 dos2unix ed egrep emacs ex expand fgrep fmt fold gawk ggrep ghead grep gsed gsort gtail hd head
        hexdump iconv join jq less look mawk md5 md5sum more most nano nawk nl nvim od pandoc paste patch pr rev rg
        rgrep sd sdiff sed sha1sum sha224sum sha256sum sha384sum sha512sum shasum shuf sort split sponge strings sum tac
        tail tee tokei tr tsort ugrep unexpand uniq unix2dos vi view vim wc xmllint xxd xzgrep yq zegrep zgrep zless""",
    "git": "git",
    "shells": """- . : [ arch asdf ash bash builtin busybox bwrap caffeinate catchsegv cd chdir chronic chroot chrt
        clear command concurrently coreutils cross-env csh dash dbus-run-session declare devbox devcontainer direnv dirs
        doas dotenv dotenvx dumb-init echo entr env exec export expr fakeroot faketime false firejail fish flock fnm gdb
        genv getopts gosu gtime gtimeout gxargs hyperfine ifne ionice jobs ksh local ltrace mapfile mise mksh nice nix
        nix-shell nocorrect nodemon nodenv noglob nohup nsenter nu numactl nvm parallel perf pkexec popd printf prlimit
        proxychains proxychains4 pushd pwd pyenv rbenv read readarray readonly repeat rlwrap run0 runuser sandbox-exec
        screen script seq setarch setpriv setsid sg sh sleep source ssh-agent stdbuf strace su su-exec sudo sudoedit
        systemd-run taskset tcsh test time timeout tini tmux torsocks toybox true type typeset unbuffer unset unshare
        valgrind volta wait watch watchexec whereis which wsl xargs xcrun xvfb-run zsh""",
    "system": """at batch cal crontab date defaults diskutil free gdate getconf gpg gpg2 groups hostname id kill killall
        launchctl locale lscpu lsof man mount netstat nproc open pgrep pkill pm2 printenv ps security sekisho ss
        supervisorctl sw_vers systemctl tty ufw umount uname uptime uuidgen whoami xdg-open""",
    "packages": """apk apt apt-get aptitude brew bun bundle bundler bunx cargo choco composer conda corepack dart deno
        dnf dotnet dotnet-ef dpkg flatpak flutter gem go hatch lerna mamba microdnf micromamba mix npm npx nuget nx
        pacman paru pdm pip pipenv pipx pixi pnpm pnpx pnx pod poetry port rpm rustup rye scoop snap swift turbo twine
        uv uvx winget yarn yarnpkg yay yum zypper""",
    "tools": """astro autoflake autopep8 bazel bazelisk biome black c++ cc clang clang++ clang-format cmake cmd coverage
        ctest dbt elixir eslint expect g++ gcc gmake gofmt gofumpt goimports gradle gradlew groovy hugo invoke ipython
        isort java javac jekyll json.tool julia just ldd lua luajit make markdownlint meson mkdocs mvn mvnw next ng
        ninja nm node nodejs nox nuxt objdump osascript otool oxlint perl php powershell pre-commit prettier pwsh py
        py.test pypy pytest python rails rake readelf rscript rubocop ruby ruff rustc rustfmt sbt shellcheck shfmt size
        stylelint task tclsh tox ts-node tsx vite xcodebuild yapf""",
    "network": """aria2c autossh cloudflared createdb curl dig dropdb duckdb ftp gh glab host http https mariadb mongo
        mongosh mosh mtr mysql mysqladmin mysqldump nc ncat netcat ngrok nmap nslookup openssl pg_dump pg_dumpall
        pg_isready pg_restore ping ping6 psql rclone redis-cli rsync scp sftp socat sqlite sqlite3 ssh ssh-copy-id
        ssh-keygen ssh-keyscan sshpass tailscale telnet tftp traceroute wget whois xh xhs""",
    "archives": """7z 7za 7zz brotli bsdtar bunzip2 bzcat bzip2 gtar gunzip gzcat gzip lz4 pigz tar unxz unzip unzstd xz
        xzcat zcat zip zipinfo zstd zstdcat""",
    "containers": """argocd docker docker-compose eksctl flux helm istioctl k0s k3d k3s kind kubectl kustomize microk8s
        minikube nerdctl oc podman podman-compose skaffold vagrant""",
    "cloud": """amplify ansible ansible-playbook aws aws-vault az bq cdk consul doctl doppler eas firebase fly flyctl
        gcloud gsutil hcloud heroku infisical linode-cli netlify nomad ntl op packer pulumi railway sam serverless sls
        stripe supabase terraform terragrunt tofu vault vc vercel wrangler""",
}
