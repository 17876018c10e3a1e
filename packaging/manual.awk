# Turns one command's --help, already escaped for roff, into man page markup.
/^Examples:$/ { examples = 1; print ".SS Examples\n.EX"; next }
examples { sub(/^  /, ""); print "\\&" $0; next }
/^$/ || /^Mandatory or optional arguments/ { next }
sub(/^(Usage:|  or: ) /, "") { print ".br\n\\fB" $0 "\\fR"; next }
sub(/^  +\\-/, "\\-") {
    match($0, /   +/)
    print ".TP\n\\fB" (RSTART ? substr($0, 1, RSTART - 1) : $0) "\\fR"
    print "\\&" (RSTART ? substr($0, RSTART + RLENGTH) : "")
    next
}
/^ [^ ].*:$/ { print ".SS" substr($0, 1, length($0) - 1); next }
{ sub(/^ +/, ""); print ".PP\n\\&" $0 }
END { if (examples) print ".EE" }
