/* For the comparisons that <sys/tree.h> wants. Never order by address: a move changes that. */
#ifndef LIB_ORDER_H
#define LIB_ORDER_H

/* Negative, zero or positive, as the first number is below, equal to or above the second. */
#define ORDER(first, second) (((first) > (second)) - ((first) < (second)))

#endif
