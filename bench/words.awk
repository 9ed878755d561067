# Splits fields, matches patterns and counts in arrays, over C headers.
/^#[ \t]*define/ { macros++ }
/[a-z_]+\(.*\);$/ { prototypes++ }
{
    for (field = 1; field <= NF; field++) {
        seen[$field]++
        letters += length($field)
    }
}
END {
    for (word in seen) {
        distinct++
        repeated += seen[word] > 1
    }
    print NR, macros, prototypes, letters, distinct, repeated
}
