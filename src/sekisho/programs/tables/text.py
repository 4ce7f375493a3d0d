"""Programs that print, search, compare or rewrite text, with the options of both GNU and BSD."""

_ENDS = "-n,--lines= -c,--bytes= -q,--quiet,--silent -v,--verbose -z,--zero-terminated -NUM"
_GREP = """-e,--regexp=:given -f,--file=read:given -r,--recursive:deep -R,--dereference-recursive:deep:follow
    -S:follow -d,--directories= -D,--devices= --include= --exclude= --exclude-dir= --exclude-from=read
    -E,--extended-regexp -F,--fixed-strings -G,--basic-regexp -P,--perl-regexp -i,--ignore-case --no-ignore-case
    -v,--invert-match -w,--word-regexp -x,--line-regexp -c,--count -l,--files-with-matches -L,--files-without-match
    -m,--max-count= -o,--only-matching -q,--quiet,--silent -s,--no-messages -b,--byte-offset -H,--with-filename
    -h,--no-filename -n,--line-number -T,--initial-tab -Z,--null -z,--null-data -A,--after-context= -B,--before-context=
    -C,--context=number -NUM -a,--text -I -U,--binary --binary-files= --color,--colour? --label= --line-buffered
    --group-separator= --no-group-separator -V,--version --help"""

TABLE = {
    "cat": """reads plain | -n,--number -b,--number-nonblank -s,--squeeze-blank -A,--show-all -E,--show-ends
        -T,--show-tabs -v,--show-nonprinting -[etu] | read*""",
    "head/ghead": f"reads plain | {_ENDS} | read*",
    "tail/gtail": f"reads plain | {_ENDS} -f -F -r --follow? --retry --pid= -s,--sleep-interval= | read*",
    "wc": "reads plain | -l,--lines -w,--words -c,--bytes -m,--chars -L,--max-line-length --files0-from=read! | read*",
    "grep/egrep/fgrep/ggrep": f"reads plain @search.grep | {_GREP}",
    "rgrep": f"plain deep @search.grep | {_GREP}",
    "zgrep/zegrep,bzgrep,xzgrep,ugrep": f"plain @search.grep | {_GREP}",
    "rg": """reads plain @search.ripgrep | -e,--regexp=:given -f,--file=read:given -g,--glob= --iglob= -t,--type=
        -T,--type-not= --glob-case-insensitive --ignore-file=read --files:given -u,--unrestricted -.,--hidden
        --no-ignore --no-ignore-vcs --no-ignore-dot --no-ignore-parent -L,--follow:follow -n,--line-number
        -N,--no-line-number -i,--ignore-case -S,--smart-case -s,--case-sensitive -F,--fixed-strings -w,--word-regexp
        -x,--line-regexp -v,--invert-match -l,--files-with-matches --files-without-match -c,--count --count-matches
        -o,--only-matching -q,--quiet -A,--after-context= -B,--before-context= -C,--context= -m,--max-count=
        -M,--max-columns= --max-columns-preview -d,--max-depth,--maxdepth= --max-filesize= -r,--replace= -U,--multiline
        --multiline-dotall -P,--pcre2 --engine=! -a,--text --binary -H,--with-filename -I,--no-filename --heading
        --no-heading --color= --colors= --column --vimgrep --json --stats --trim -p,--pretty -0,--null --null-data
        --sort= --sortr= --no-messages -j,--threads= -E,--encoding= -b,--byte-offset --no-config --passthru --crlf
        --line-buffered --type-list --include-zero --context-separator= --no-context-separator --one-file-system
        --field-match-separator= --path-separator= -V,--version -h,--help --type-add=! --pre=shell! --pre-glob=!
        --hostname-bin=shell! -z,--search-zip!""",
    "ag,ack": "deep here | -[ABCGgm]= --ignore,--ignore-dir= --pager=shell | text read*",
    "sed/gsed": """reads edits plain risky @text.sed | -n,--quiet,--silent -E,-r,--regexp-extended
        -e,--expression=:given -f,--file=read:given! -i,--in-place? -s,--separate -z,--null-data -u,--unbuffered --posix
        --follow-symlinks --sandbox""",
    "awk/gawk/mawk/nawk": """reads plain stop @text.awk | -F= -v= --field-separator=! --assign=! -e,--source=:given!
        -f,--file,-E,--exec=read:given! -i,--include=! -l,--load=! -W=!""",
    "jq": """reads plain @text.jq | -r,--raw-output -j,--join-output -c,--compact-output -s,--slurp -R,--raw-input
        -n,--null-input -e,--exit-status -S,--sort-keys -C,--color-output -M,--monochrome-output -a,--ascii-output --tab
        --indent= --arg== --argjson== --slurpfile==read --rawfile==read --argfile==read --args --jsonargs --stream --seq
        --unbuffered --raw-output0 -f,--from-file:given -V,--version""",
    "yq": """@text.yq | -i,--inplace,--in-place:write -o,--output-format= -p,--input-format= -I,--indent=
        --from-file=read | read*""",
    "sd": "| -F,--fixed-strings -p,--preview:dry -f,--flags= | text text write*",
    "sort/gsort": """reads plain | -r,--reverse -n,--numeric-sort -u,--unique -h,--human-numeric-sort -V,--version-sort
        -f,--ignore-case -k,--key= -t,--field-separator= -s,--stable -z,--zero-terminated -g,--general-numeric-sort
        -b,--ignore-leading-blanks -[diMRcCm] -S,--buffer-size= --parallel= -o,--output=write! --random-source=read
        --compress-program=shell! -T,--temporary-directory=write! --files0-from=read! | read*""",
    "uniq": """reads plain stop | -c,--count -d,--repeated -u,--unique -i,--ignore-case -D -z -f,--skip-fields=
        -s,--skip-chars= -w,--check-chars= | read write*""",
    "cut": """reads plain | -d,--delimiter= -f,--fields= -c,--characters= -b,--bytes= -s,--only-delimited --complement
        --output-delimiter= -[nzw] | read*""",
    "tr": "reads any",
    "nl": "reads plain | -b,--body-numbering= -w,--number-width= -s,--number-separator= -[nvidfhl]= -p | read*",
    "tac": "reads plain | -s,--separator= -[br] | read*",
    "rev": "reads plain | | read*",
    "paste": "reads plain | -s,--serial -d,--delimiters= -z | read*",
    "join": "reads plain | -[12ajv]=number -[ote]= -[iz] | read*",
    "comm": "reads plain | -[123iz] | read*",
    "column": "reads plain | -t,--table -s,--separator= -c= -o= -N,--table-columns= -x | read*",
    "fold": "reads plain | -w,--width= -[bs] -NUM | read*",
    "fmt": "reads plain | -w,--width= -[csu] -NUM | read*",
    "expand,unexpand": "reads plain | -t,--tabs= -[ia] | read*",
    "shuf": "reads plain | -n,--head-count= -i,--input-range= -[rz] -o,--output=write! | read*",
    "od": "reads plain | -[abcdfilosxv] -A,--address-radix= -t,--format= -N,--read-bytes= -j,--skip-bytes= -w? | read*",
    "hexdump/hd": "reads plain | -[bcCdovx] -[nse]= -f=read | read*",
    "xxd": "reads plain stop long | -[abeiprudCE] -ps -[clsgo]= | read write*",
    "strings": "reads plain @text.strings | -a,--all -n,--bytes= -t,--radix= -e,--encoding= -NUM | read*",
    "base64,base32": """reads plain | -d,-D,--decode -w,--wrap= -i?read --ignore-garbage --input=read -o,--output=write!
        | read write*""",
    "md5sum,sha1sum,sha224sum,sha256sum,sha384sum,sha512sum,b2sum,cksum,shasum": """reads plain | -b,--binary -t,--text
        --tag -z,--zero -a,--algorithm= | read*""",
    "md5": "reads plain | -[qr] -s= | read*",
    "cmp": "reads plain | -s,--quiet,--silent -l,--verbose -b -n,--bytes= -i,--ignore-initial= | read*",
    "diff": """reads plain @search.diff | -u --unified? -U= -c --context? -C= -r,--recursive -q,--brief -N,--new-file
        -w,--ignore-all-space -b,--ignore-space-change -B,--ignore-blank-lines -i,--ignore-case -y,--side-by-side -Z
        -W,--width= -s,--report-identical-files -a,--text -p -d,--minimal -x,--exclude=:skips -X,--exclude-from=read
        --color? -L,--label= -I,--ignore-matching-lines= --suppress-common-lines --strip-trailing-cr --from-file=read!
        --to-file=read! -NUM""",
    "less,more,most,bat/batcat,view,zless,pr,look,tsort,sum,diff3,sdiff,colordiff,delta,cloc,tokei": "| | read*",
    "iconv": "| -f,--from-code= -t,--to-code= -o,--output=write -[cs] | read*",
    "xmllint,pandoc": "| -o,--output=write --xpath= -f,--from= -t,--to= --format --noout | read*",
    "split": "| -l,--lines= -b,--bytes= -n,--number= -a,--suffix-length= -d --filter=shell | read write",
    "csplit": "| -f,--prefix=write -[bn]= -[ksz] | read text*",
    "vi/vim/nvim,nano,emacs,ed,ex": "| -c,--cmd= -[uS]=read | write*",
    "tee": "plain | -a,--append -i,--ignore-interrupts -p | write*",
    "sponge,dos2unix,unix2dos": "| | write*",
    "patch": """| -i,--input=read -o,--output=write -r,--reject-file=write -d,--directory=dir -p,--strip= -F,--fuzz=
        -R,--reverse -[NfsbltuE] --dry-run:dry | write read""",
}
