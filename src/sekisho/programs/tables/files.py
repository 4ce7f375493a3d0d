"""Listing, finding, copying and removing files, with the options of both GNU and BSD."""

_COPY = """-t,--target-directory= -T,--no-target-directory -f,--force -i,--interactive -n,--no-clobber -v,--verbose
    -u --update? -b! --backup?! -S,--suffix=!"""

TABLE = {
    "ls": """reads plain here | -l -a,--all -A,--almost-all -h,--human-readable -d,--directory -R,--recursive:deep
        -L,--dereference:follow -r,--reverse -s,--size -i,--inode -n,--numeric-uid-gid -F --classify? -Q,--quote-name
        -[1bBcCefgGHkmNoOpqStuUvxXZ@] -T:defaults --color? --sort= --time= --time-style= --format=
        --full-time --si --group-directories-first --ignore= --hide= --block-size= --width= --quoting-style=
        --indicator-style= | list*""",
    "stat": "reads plain | -c,--format= --printf= -L,--dereference -f,--file-system -t,--terse -[xslnqr] | list*",
    "du": """reads plain here deep | -s,--summarize -h,--human-readable -a,--all -c,--total -b,--bytes -[kmgAHPS]
        -x,--one-file-system -d,--max-depth= -L,--dereference:follow --apparent-size --exclude= --si -B,--block-size=
        -t,--threshold= --inodes --time? -X,--exclude-from=read --files0-from=read! | list*""",
    "df": "reads | -h,--human-readable -i,--inodes -T,--print-type -[aHklmgP] --total --output? | probe*",
    "tree": """reads plain here deep apart | -[adfiFshpugDCnqNQrtvxJAUc] -l:follow -L= -I= -P= -o=write! -R! --dirsfirst
        --noreport --prune --gitignore --du --si --charset= --filelimit= --matchdirs --ignore-case --sort= | list*""",
    "file": """reads plain | -b,--brief -i,--mime --mime-type --mime-encoding --extension -L,--dereference -[hkIN0]
        -m,--magic-file=read! -f,--files-from=read! -C,--compile! -z,--uncompress! | read*""",
    "find/gfind": "reads plain any risky @find.find",
    "fd/fdfind": """reads plain @find.fd | -H,--hidden -I,--no-ignore -u,--unrestricted -t,--type= -e,--extension=
        -g,--glob -d,--max-depth= --min-depth= -E,--exclude= -i,--ignore-case -s,--case-sensitive -F,--fixed-strings
        -p,--full-path -a,--absolute-path -0,--print0 -c,--color= -S,--size= --changed-within= --changed-before= -1
        --max-results= --strip-cwd-prefix? -L,--follow:follow --search-path=list! --base-directory=dir!
        -x,--exec,-X,--exec-batch=:rest!""",
    "basename,dirname": "reads any",
    "realpath,readlink": """reads | -[fenmqsvzPL] --canonicalize --canonicalize-existing --canonicalize-missing
        --relative-to= --relative-base= | probe*""",
    "mkdir": "edits plain @files.make_folder | -p,--parents -v,--verbose -m,--mode= | write*",
    "touch": "edits plain | -[amh] -c,--no-create -d,--date= -t= -r,--reference=files.reference | write*",
    "rm/grm": """edits plain @files.remove | -r,-R,--recursive:deep -f,--force -v,--verbose -d,--dir -[iI]
        --interactive? --one-file-system --preserve-root? --no-preserve-root! | remove*""",
    "rmdir": "edits plain @files.remove | -p,--parents -v,--verbose --ignore-fail-on-non-empty | remove*",
    "unlink": "plain | | remove*",
    "trash/trash-put,rimraf": "plain deep | | remove*",
    "shred": "plain | -n,--iterations= -s,--size= -u,--remove? -[fvxz] --random-source=read | write*",
    "cp/gcp": f"""edits plain @files.copy | {_COPY} -r,-R,--recursive:deep -a,--archive:deep -L,--dereference:follow -H
        -p -P,--no-dereference,-d:keep --preserve?:keep --no-preserve= --parents --reflink? -l,--link!
        -s,--symbolic-link! --remove-destination!""",
    "mv/gmv": f"edits plain @files.move | {_COPY}",
    "install": f"plain @files.install | {_COPY} -d,--directory -[DpsCc] -m,--mode= -o,--owner= -g,--group=",
    "ditto": "deep @network.transfer | -[vVckx]",
    "ln,link": f"@files.link | {_COPY} -s,--symbolic -r,--relative -[hLP] --no-dereference",
    "chmod": "@files.chmod | -R,--recursive:deep -[fvchHP] -L:follow --reference=probe:given | text write*",
    "chown,chgrp,chflags": "| -R,--recursive:deep -[fvchHP] -L:follow --from= --reference=probe:given | text write*",
    "setfacl": "| -R,--recursive:deep -m,--modify= -x,--remove= -[bdk] | write*",
    "truncate": "plain | -s,--size= -c,--no-create -r,--reference=probe | write*",
    "mkfifo": "| -m,--mode= | write*",
    "dd": "any @files.dd",
    "mktemp": "| -d,--directory -[qut] -p= --tmpdir? --suffix= | files.template*",
}
