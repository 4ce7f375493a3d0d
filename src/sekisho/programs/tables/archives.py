"""Archives and compressed files."""

TABLE = {
    "tar/gtar/bsdtar": """reads version bundled @archives.tar | -c,--create! -x,--extract,--get -t,--list -r,--append!
        -u,--update! -A,--concatenate! --delete! -d,--diff,--compare! -f,--file= -C,--directory= -z,--gzip -j,--bzip2
        -J,--xz --zstd -a,--auto-compress -v,--verbose -O,--to-stdout -[pkm] -P,--absolute-names --strip-components=
        -h,--dereference:follow --exclude=:skips -X,--exclude-from=read --wildcards --no-same-owner --exclude-vcs
        -T,--files-from=read! --add-file=read! --remove-files! --transform,--xform=! --owner=! --group=! --mtime=!
        -g,--listed-incremental=write! --index-file=write! -[bHKLNV]=! -I,--use-compress-program=shell!
        --to-command=shell! --rsh-command=shell! -F,--info-script,--new-volume-script=shell!
        --checkpoint?! --checkpoint-action=archives.checkpoint!""",
    "unzip": "reads stop @archives.unzip | -[lptvZ]:lists -[oqnj1] -d=! -P=!",
    "zip": """@archives.zip_files | -r,--recurse-paths:deep -m,--move -y,--symlinks -[qjuvDXeT0123456789] -P= -b=
        -TT,--unzip-command=shell -x,--exclude=:rest -i,--include=""",
    "gzip,gunzip": """reads plain @archives.compress | -c,--stdout,--to-stdout:dry -l,--list:dry -t,--test:dry
        -d,--decompress,--uncompress -k,--keep -f,--force -r,--recursive:deep! -S,--suffix=! -[qvn123456789] |
        write*""",
    "bzip2,bunzip2,xz,unxz,zstd,unzstd,pigz,lz4,brotli": """plain @archives.compress |
        -c,--stdout,--to-stdout:dry -l,--list:dry -t,--test:dry -d,--decompress,--uncompress -k,--keep -f,--force
        -r,--recursive:deep -o=write -S,--suffix= -T,--threads= -[qvn123456789] | write*""",
    "zcat,gzcat": "reads plain @archives.zcat",
    "bzcat,xzcat,zstdcat,zipinfo": "| | read*",
    "7z/7za/7zz": "sub inherit | -o?write -[pmtx]? -[ry]",
    "7z a,u": "deep | | write read*",
    "7z x,e,l,t": "| | read text*",
}
