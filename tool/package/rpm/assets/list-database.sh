# shellcheck shell=bash
# Prints what the installed rpms provide of libraries, and their libraries and folders. See rpm_database.cpp.
shopt -s nullglob
databases=(/var/lib/rpm/{rpmdb.sqlite*,Packages*} /usr/lib/sysimage/rpm/{rpmdb.sqlite*,Packages*})
if ((${#databases[@]})) && command -v rpm >/dev/null; then
    rpm -qa --qf '[%{=NAME}\t%{PROVIDENAME}\n][%{=NAME}\t%{FILEMODES:octal}\t%{FILEUSERNAME}\t%{FILEGROUPNAME}\t%{FILENAMES}\n]' |
        { grep -E '\.so|^[^[:space:]]+[[:space:]]4[0-7]{4}[[:space:]]' || true; } | LC_ALL=C sort -u
fi
