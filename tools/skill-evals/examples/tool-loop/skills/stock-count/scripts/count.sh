#!/bin/sh
awk -F, 'NR > 1 { total += $2 } END { print total }' stock.csv
