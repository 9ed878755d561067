# Reads lines of `LABEL VALUE`, and prints Shannon's entropy of each label's values.
{
    value = $NF
    sub(/ [^ ]*$/, "")
    if (!($0 in samples)) {
        labels[++label_count] = $0
    }
    samples[$0]++
    seen[$0, value]++
}

END {
    for (key in seen) {
        split(key, parts, SUBSEP)
        share = seen[key] / samples[parts[1]]
        bits[parts[1]] += share * log(1 / share) / log(2)
    }
    for (i = 1; i <= label_count; i++) {
        printf "%s: %.2f bits\n", labels[i], bits[labels[i]]
    }
}
